package io.github.concurrencylimiter.spring.redis;

import static io.github.concurrencylimiter.spring.redis.DataRedisSettings.PREFIX;
import static io.github.concurrencylimiter.spring.redis.RedisAddress.withCredentials;
import static java.util.Objects.requireNonNull;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.lettuce.core.RedisURI;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Finds the Redis that the application itself uses, as Boot would: by its connection details, or else its settings. */
final class ApplicationsRedis {

    /** On Boot 3.5 and 4. They have the same properties but for the place of the SSL bundle, and are read by those. */
    private static final List<String> CONNECTION_DETAILS = List.of(
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

    private ApplicationsRedis() {}

    static Optional<RedisAddress> find(ApplicationContext context) {
        Optional<DataRedisSettings> settings = DataRedisSettings.of(context.getEnvironment());
        if (settings.map(DataRedisSettings::masterreplica).isPresent()) {
            throw new LimiterSetupException(
                    PREFIX + ".masterreplica does not say which node is the primary, which a cluster limit needs.",
                    "Set concurrency-limiter.redis.url to the primary.");
        }
        Optional<RedisAddress> address = connectionDetails(context)
                .map(details -> fromDetails(
                        details, settings.map(DataRedisSettings::url).orElse("")))
                .or(() -> settings.map(present -> fromSettings(present, context)));
        settings.map(DataRedisSettings::clientName)
                .ifPresent(name -> address.orElseThrow().uris().forEach(uri -> uri.setClientName(name.strip())));
        return address;
    }

    private static Optional<Object> connectionDetails(ApplicationContext context) {
        return CONNECTION_DETAILS.stream()
                .filter(type -> ClassUtils.isPresent(type, context.getClassLoader()))
                .map(type -> ClassUtils.resolveClassName(type, context.getClassLoader()))
                .<Object>map(type -> context.getBeanProvider(type).getIfAvailable())
                .filter(Objects::nonNull)
                .findFirst();
    }

    private static RedisAddress fromDetails(Object details, String url) {
        Object sentinel = property(details, "sentinel");
        Object cluster = property(details, "cluster");
        Object topology = Stream.of(sentinel, cluster)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() ->
                        requireNonNull(property(details, "standalone"), "Redis's connection details name no server"));
        SslBundle bundle = (SslBundle)
                Optional.ofNullable(property(details, "sslBundle")).orElseGet(() -> property(topology, "sslBundle"));
        RedisURI access = withCredentialsOf(details, RedisURI.create("localhost", RedisURI.DEFAULT_REDIS_PORT));
        access.setDatabase(property(topology, "database") instanceof Integer database ? database : 0);
        // Boot's details do not show TLS that only the URL asks for.
        access.setSsl(bundle != null || url.startsWith("rediss:"));
        if (sentinel != null) {
            List<RedisURI> sentinels = nodesOf(sentinel)
                    .map(node -> withCredentialsOf(sentinel, node))
                    .toList();
            return RedisAddress.ofSentinels(access, String.valueOf(property(sentinel, "master")), sentinels, bundle);
        }
        return cluster != null
                ? RedisAddress.ofCluster(access, nodesOf(cluster).toList(), bundle)
                : RedisAddress.ofServer(access, hostAndPortOf(topology), bundle);
    }

    private static RedisURI withCredentialsOf(Object owner, RedisURI uri) {
        return withCredentials(uri, (String) property(owner, "username"), (String) property(owner, "password"));
    }

    private static Stream<RedisURI> nodesOf(Object topology) {
        return ((List<?>) requireNonNull(property(topology, "nodes"))).stream().map(ApplicationsRedis::hostAndPortOf);
    }

    private static RedisURI hostAndPortOf(Object node) {
        return RedisURI.create((String) property(node, "host"), (Integer) requireNonNull(property(node, "port")));
    }

    private static @Nullable Object property(Object owner, String name) {
        BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(owner);
        return properties.isReadableProperty(name) ? properties.getPropertyValue(name) : null;
    }

    private static RedisAddress fromSettings(DataRedisSettings settings, ApplicationContext context) {
        String bundleName = settings.ssl().bundle();
        SslBundle bundle = settings.ssl().isOn() && StringUtils.hasText(bundleName)
                ? context.getBean(SslBundles.class).getBundle(bundleName.strip())
                : null;
        RedisURI server = serverOf(settings);
        server.setSsl(server.isSsl() || settings.ssl().isOn());
        DataRedisSettings.Sentinel sentinel = settings.sentinel();
        if (sentinel != null) {
            if (sentinel.master().isBlank()) {
                throw mistake("sentinel.master", "must be set");
            }
            List<RedisURI> sentinels = nodes("sentinel.nodes", sentinel.nodes()).stream()
                    .map(node -> withCredentials(node, sentinel.username(), sentinel.password()))
                    .toList();
            return RedisAddress.ofSentinels(server, sentinel.master().strip(), sentinels, bundle);
        }
        DataRedisSettings.Nodes cluster = settings.cluster();
        return cluster != null
                ? RedisAddress.ofCluster(server, nodes("cluster.nodes", cluster.nodes()), bundle)
                : RedisAddress.ofServer(server, server, bundle);
    }

    private static RedisURI serverOf(DataRedisSettings settings) {
        String url = settings.url();
        if (StringUtils.hasText(url)) {
            if (!url.strip().matches("rediss?://[^/?#]+(/\\d*)?(\\?[^@]*)?")) {
                throw malformedUrl();
            }
            try {
                return RedisURI.create(url.strip());
            } catch (RuntimeException quotesThePassword) {
                throw malformedUrl();
            }
        }
        try {
            RedisURI server = RedisURI.create(settings.host().strip(), settings.port());
            server.setDatabase(settings.database());
            return withCredentials(server, settings.username(), settings.password());
        } catch (IllegalArgumentException invalid) {
            throw mistake("host, port or database", "is wrong: " + invalid.getMessage());
        }
    }

    private static LimiterSetupException malformedUrl() {
        return mistake(
                "url",
                "must have the form redis://[[user]:password@]host[:port][/database], with the password percent-encoded");
    }

    private static List<RedisURI> nodes(String setting, List<String> nodes) {
        if (nodes.isEmpty() || !nodes.stream().allMatch(node -> node.strip().matches("[^\\s@/]+:\\d{1,5}"))) {
            throw mistake(setting, "must be a list of host:port");
        }
        return nodes.stream()
                .map(String::strip)
                .map(node -> RedisURI.create(
                        node.substring(0, node.lastIndexOf(':')).replaceAll("[\\[\\]]", ""),
                        Integer.parseInt(node.substring(node.lastIndexOf(':') + 1))))
                .toList();
    }

    private static LimiterSetupException mistake(String setting, String problem) {
        return new LimiterSetupException(
                PREFIX + "." + setting + " " + problem + ".",
                "Correct it, or set concurrency-limiter.redis.url for the limiters with scope: cluster.");
    }
}
