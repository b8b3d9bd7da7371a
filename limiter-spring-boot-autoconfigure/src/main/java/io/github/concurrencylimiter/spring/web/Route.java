package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.registry.LimiterUse;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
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
 * @param use null if it is exempt. Its view has no priority, which comes with the request's context
 */
record Route(
        String setting,
        ConcurrencyLimiterProperties.Route settings,
        PathPattern pattern,
        PathPattern loosePattern,
        Set<String> methods,
        @Nullable LimiterUse use,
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
        if (Duration.ZERO.equals(settings.deadline())) {
            throw new LimiterSetupException(
                    setting + ".deadline is 0, so every request would be late at once.",
                    "Give it a time, such as 2s. To let no request wait, set max-wait to 0.");
        }
        String key = settings.key();
        return new Route(
                setting,
                settings,
                pattern,
                caseBlind.parse("/" + StringUtils.trimTrailingCharacter(path.substring(1), '/')),
                methods(setting, settings.methods()),
                use(setting, settings, path, catalog),
                key == null ? null : RouteKey.parse(key, pattern, setting + ".key"));
    }

    private static @Nullable LimiterUse use(
            String setting, ConcurrencyLimiterProperties.Route settings, String path, LimiterCatalog catalog) {
        if (!settings.exempt() && settings.limiter() == null) {
            throw new LimiterSetupException(
                    setting + " (" + path + ") has no limiter.",
                    "Name its limiter, or set exempt to true. A list comes whole from one source, so a profile or"
                            + " variable that changes an entry must repeat the rest.");
        }
        if (!settings.exempt()) {
            LimiterUse checked = catalog.use(settings, setting, path);
            return new LimiterUse(checked.limiter(), checked.limiter().withOrigin(path), checked.optionNames())
                    .withMaxWait("max-wait", settings.maxWait());
        }
        if (settings.limiter() != null || settings.maxWait() != null) {
            throw new LimiterSetupException(
                    setting + " (" + path + ") is exempt, so it can have no limiter and no max-wait.",
                    "Remove those, or remove exempt.");
        }
        return null;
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
