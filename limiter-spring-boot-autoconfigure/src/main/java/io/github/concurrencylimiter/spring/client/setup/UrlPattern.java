package io.github.concurrencylimiter.spring.client.setup;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.settings.PathPatterns;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.http.server.PathContainer;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.StringUtils;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** A pattern such as {@code https://*.partner.example/v1/**}. No message quotes it, since a URL may hold a secret. */
final class UrlPattern {

    private static final String ANY = "*";
    private static final int HIGHEST_PORT = 65_535;
    private static final Pattern URL = Pattern.compile("(https?|\\*)://([^/]*)(.*)", Pattern.CASE_INSENSITIVE);
    private static final Pattern HOST = Pattern.compile("[\\w*-]+(\\.[\\w*-]+)*|\\[[\\p{XDigit}:.]+]");
    private static final Pattern PORT = Pattern.compile("[1-9]\\d{0,4}");

    // These parse as a path, but would match no request: an escape, a list.
    private static final Pattern NOT_A_PATH = Pattern.compile("%\\p{XDigit}{2}|://");

    private final List<String> schemes;
    private final Authority authority;
    private final PathPattern path;

    private UrlPattern(List<String> schemes, Authority authority, PathPattern path) {
        this.schemes = schemes;
        this.authority = authority;
        this.path = path;
    }

    /**
     * Parses the text, or says what is wrong with it.
     *
     * @param setting where it is configured
     */
    static UrlPattern parse(String text, String setting) {
        Matcher url = URL.matcher(text.strip());
        if (!url.matches()) {
            throw mistake(setting, "it does not start with http://, https:// or *://");
        }
        if (text.contains("?") || text.contains("#")) {
            throw mistake(setting, "it has a query or a fragment, and those play no part in matching");
        }
        String scheme = url.group(1).toLowerCase(Locale.ROOT);
        return new UrlPattern(
                scheme.equals(ANY) ? List.of("http", "https") : List.of(scheme),
                parseAuthority(url.group(2), setting),
                parsePath(url.group(3), setting));
    }

    private static Authority parseAuthority(String text, String setting) {
        if (text.contains("@")) {
            throw mistake(setting, "it has a user name or a password, and those play no part in matching");
        }
        Authority authority = Authority.parse(text);
        if (!HOST.matcher(authority.host()).matches()) {
            throw mistake(setting, "its host is not an address, or a name of ASCII letters, digits, '-', '_' and '*'");
        }
        String port = authority.port();
        boolean isNumber = PORT.matcher(port).matches() && Integer.parseInt(port) <= HIGHEST_PORT;
        if (!isNumber && !port.isEmpty() && !port.equals(ANY)) {
            throw mistake(setting, "its port is neither * nor a number from 1 to " + HIGHEST_PORT);
        }
        return authority;
    }

    private static PathPattern parsePath(String text, String setting) {
        if (NOT_A_PATH.matcher(text).find()) {
            throw mistake(setting, "its path has percent-encoding, or a second URL");
        }
        String path = tidy(text);
        try {
            return PathPatternParser.defaultInstance.parse(path.isEmpty() ? "/**" : path);
        } catch (PatternParseException failure) {
            throw mistake(setting, "its path does not parse. " + failure.getMessage());
        }
    }

    private static LimiterSetupException mistake(String setting, String cause) {
        return new LimiterSetupException(
                setting + " is not a URL pattern: " + cause + ".",
                "Write a scheme, a host and a path, such as https://api.example.com/v1/** or https://*.example.com:8443/**.");
    }

    /** Joining a base URL to a path often leaves a slash too many. */
    private static String tidy(String path) {
        return StringUtils.trimTrailingCharacter(path.contains("//") ? path.replaceAll("/+", "/") : path, '/');
    }

    boolean matches(URI url) {
        if (url.getScheme() == null || url.getRawAuthority() == null) {
            return false;
        }
        return matchesServer(url.getScheme().toLowerCase(Locale.ROOT), Authority.of(url))
                && path.matches(PathContainer.parsePath(tidy(url.normalize().getRawPath())));
    }

    /** Whether this is sure to match every URL that the other does. */
    boolean covers(UrlPattern other) {
        return other.schemes.stream().allMatch(scheme -> matchesServer(scheme, other.authority))
                && PathPatterns.covers(path, other.path);
    }

    private boolean matchesServer(String scheme, Authority server) {
        return schemes.contains(scheme)
                && PatternMatchUtils.simpleMatch(authority.host(), server.host())
                && PatternMatchUtils.simpleMatch(authority.portUnder(scheme), server.portUnder(scheme));
    }
}
