package io.github.concurrencylimiter.spring.redis;

import static io.github.concurrencylimiter.spring.redis.DataRedisSettings.PREFIX;
import static io.github.concurrencylimiter.spring.redis.RedisAddress.withCredentials;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.lettuce.core.RedisURI;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.util.StringUtils;

/** Reads the {@code spring.data.redis} settings, for an application in which no Lettuce client was made of them. */
final class SettingsAddress {

    private SettingsAddress() {}

    static Optional<RedisAddress> find(ApplicationContext context) {
        return DataRedisSettings.of(context.getEnvironment()).map(settings -> {
            if (settings.masterreplica() != null) {
                throw new LimiterSetupException(
                        PREFIX + ".masterreplica does not say which node is the primary, which a cluster limit needs.",
                        "Set concurrency-limiter.redis.url to the primary.");
            }
            RedisAddress address = fromSettings(settings, context);
            String name = settings.clientName();
            if (name != null) {
                address.uris().forEach(uri -> uri.setClientName(name.strip()));
            }
            return address;
        });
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
