package io.github.concurrencylimiter.redis;

import io.lettuce.core.RedisURI;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads a Redis URL. In a malformed one any part may be the password, so no error here quotes it, and none has a cause:
 * the JDK's and Lettuce's messages do quote it.
 */
final class RedisUrl {

    private static final List<String> SCHEMES = List.of("redis", "rediss", "redis-sentinel", "rediss-sentinel");
    private static final Pattern QUOTED = Pattern.compile("([\"'])(.*)\\1");
    private static final Pattern HOST_AND_PORT = Pattern.compile("([\\w.-]+)(?::(\\d{1,5}))?");
    private static final String ENCODING = "In a password, percent-encode all but letters and digits";

    private RedisUrl() {}

    static RedisURI parse(String url) {
        URI uri = uriOf(QUOTED.matcher(url.strip()).replaceFirst("$2").strip());
        // A '/', '?' or '#' in a password ends the authority early, and its first half would be logged as the host.
        if (Stream.of(uri.getRawPath(), uri.getRawQuery(), uri.getRawFragment())
                .anyMatch(part -> part != null && part.contains("@"))) {
            throw invalid("has an '@' after the host. " + ENCODING);
        }
        try {
            RedisURI parsed = RedisURI.create(uri);
            if (uri.getHost() == null && parsed.getSentinels().isEmpty()) {
                splitHostAndPort(parsed);
            }
            return parsed;
        } catch (RuntimeException quotesTheUrl) {
            throw invalid(
                    uri.getScheme().endsWith("sentinel")
                            ? "must have the form redis-sentinel://[[user]:password@]host:port[,host:port][/database]#master"
                            : "must have the form redis://[[user]:password@]host[:port][/database]");
        }
    }

    private static URI uriOf(String url) {
        int schemeEnd = Math.max(0, url.indexOf("://"));
        String scheme = url.substring(0, schemeEnd).toLowerCase(Locale.ROOT);
        if (!SCHEMES.contains(scheme)) {
            throw invalid("must start with one of " + String.join("://, ", SCHEMES) + "://");
        }
        try {
            return new URI(scheme + url.substring(schemeEnd));
        } catch (URISyntaxException quotesTheUrl) {
            throw invalid("is malformed: " + quotesTheUrl.getReason() + ". " + ENCODING);
        }
    }

    /** Where {@link URI} finds no host, as in {@code my_redis:6380}, Lettuce takes host and port together for one. */
    private static void splitHostAndPort(RedisURI parsed) {
        Matcher address = HOST_AND_PORT.matcher(Objects.requireNonNull(parsed.getHost()));
        if (!address.matches()) {
            throw new IllegalArgumentException();
        }
        parsed.setHost(address.group(1));
        if (address.group(2) != null) {
            // Through the builder, which checks the range.
            parsed.setPort(RedisURI.create(address.group(1), Integer.parseInt(address.group(2)))
                    .getPort());
        }
    }

    private static IllegalArgumentException invalid(String problem) {
        return new IllegalArgumentException("The Redis url " + problem);
    }
}
