package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.registry.LimiterUse;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.util.StringUtils;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * One entry of {@code web.routes}, checked and parsed.
 *
 * @param setting where it is configured, for messages
 * @param loosePattern the pattern, blind to letter case and with no trailing slash
 * @param methods empty for all
 * @param view the limiter with the route's priority, longest wait and origin
 */
record Route(
        String setting,
        PathPattern pattern,
        PathPattern loosePattern,
        Set<String> methods,
        ConcurrencyLimiter limiter,
        Priority priority,
        Limiter view,
        @Nullable RouteKey key) {

    private static final List<String> METHODS =
            Arrays.stream(HttpMethod.values()).map(HttpMethod::name).toList();

    // These parse as patterns, but would match no request: a scheme, a query, an escape, a list.
    private static final Pattern NOT_A_PATH = Pattern.compile("://|\\?\\w+=|%\\p{XDigit}{2}|,\\s*/");

    /** Makes the route at this place in the list, or says what is wrong with it. */
    static Route of(int index, ConcurrencyLimiterProperties.Route settings, LimiterCatalog catalog) {
        String setting = "concurrency-limiter.web.routes[" + index + "]";
        String path = PathPatternParser.defaultInstance.initFullPathPattern(
                settings.path().strip());
        PathPatternParser caseBlind = new PathPatternParser();
        caseBlind.setCaseSensitive(false);
        PathPattern pattern = parse(setting, settings.path(), path);
        Set<String> methods = methods(setting, settings.methods());
        LimiterUse use = catalog.use(settings, setting, path).withMaxWait("max-wait", settings.maxWait());
        return new Route(
                setting,
                pattern,
                caseBlind.parse("/" + StringUtils.trimTrailingCharacter(path.substring(1), '/')),
                methods,
                use.limiter(),
                Objects.requireNonNullElse(settings.priority(), Priority.NORMAL),
                use.view(),
                key(setting + ".key", settings.key(), pattern, use));
    }

    private static @Nullable RouteKey key(String setting, @Nullable String text, PathPattern pattern, LimiterUse use) {
        if (text == null) {
            return null;
        }
        RouteKey key = RouteKey.parse(text, pattern, setting);
        use.requireKeys("key");
        return key;
    }

    private static PathPattern parse(String setting, String typed, String path) {
        String mistake = setting + ".path is '" + typed + "', which is not a path pattern";
        if (NOT_A_PATH.matcher(path).find()) {
            throw new LimiterSetupException(
                    mistake + ".", "Write one path, such as /search/**, with no host, query or percent-encoding.");
        }
        try {
            return PathPatternParser.defaultInstance.parse(path);
        } catch (PatternParseException failure) {
            throw new LimiterSetupException(
                    mistake + ": " + failure.getMessage() + ".",
                    "Write it as for @RequestMapping, such as /search/** or /orders/{id}.",
                    failure);
        }
    }

    private static Set<String> methods(String setting, List<String> names) {
        Set<String> methods = new HashSet<>();
        for (String name : names) {
            String method = name.strip().toUpperCase(Locale.ROOT);
            if (!METHODS.contains(method)) {
                throw new LimiterSetupException(
                        setting + ".methods has '" + name + "', which is not an HTTP method.",
                        "Use any of " + String.join(", ", METHODS) + ", or leave methods out to limit them all.");
            }
            methods.add(method);
        }
        if (methods.contains("GET")) {
            // Spring answers a HEAD by running the controller of the GET.
            methods.add("HEAD");
        }
        return Set.copyOf(methods);
    }

    boolean takes(String method) {
        return methods.isEmpty() || methods.contains(method);
    }

    @Override
    public String toString() {
        return setting + " (" + pattern.getPatternString() + ")";
    }
}
