package io.github.concurrencylimiter.spring.client.setup;

import java.net.URI;
import java.util.Locale;
import java.util.Objects;
import org.springframework.util.StringUtils;

/**
 * The host and port of a URL or a pattern. {@link URI} finds neither if the host has an underscore, as the name of a
 * container may.
 *
 * @param host in lower case, with no final dot
 * @param port empty if it is left out
 */
record Authority(String host, String port) {

    static Authority of(URI url) {
        return parse(Objects.requireNonNullElse(url.getRawAuthority(), ""));
    }

    static Authority parse(String authority) {
        String address = authority.substring(authority.lastIndexOf('@') + 1).toLowerCase(Locale.ROOT);
        int colon = address.indexOf(':', address.lastIndexOf(']') + 1);
        String host = colon < 0 ? address : address.substring(0, colon);
        String port = colon < 0 ? "" : address.substring(colon + 1);
        return new Authority(StringUtils.trimTrailingCharacter(host, '.'), port);
    }

    String portUnder(String scheme) {
        if (!port.isEmpty()) {
            return port;
        }
        return scheme.equals("https") ? "443" : "80";
    }
}
