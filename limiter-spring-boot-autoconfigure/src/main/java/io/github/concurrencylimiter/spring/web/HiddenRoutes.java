package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.spring.support.LimiterSetupException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * Finds a route that can never apply, because earlier ones take all its requests. Patterns are compared segment by
 * segment, so two different wildcards or regular expressions that happen to overlap go unreported.
 */
final class HiddenRoutes {

    private static final Pattern ANY_SEGMENT = Pattern.compile("\\*|\\{[\\w-]+}");
    private static final Pattern ANY_SEGMENTS = Pattern.compile("\\*\\*|\\{\\*[\\w-]+}");

    private HiddenRoutes() {}

    /** Stops the start if the earlier routes hide this one. */
    static void check(List<Route> earlier, Route route) {
        List<Route> wider = earlier.stream()
                .filter(other -> covers(segments(other), segments(route)))
                .filter(other ->
                        other.methods().isEmpty() || route.methods().stream().anyMatch(other::takes))
                .toList();
        boolean hidden = !wider.isEmpty()
                && route.methods().stream().allMatch(method -> wider.stream().anyMatch(other -> other.takes(method)));
        if (hidden) {
            throw new LimiterSetupException(
                    route + " can never apply: the first route that matches wins, and all its requests match "
                            + wider.stream().map(Route::toString).collect(Collectors.joining(" or ")) + ".",
                    "Move it above " + wider.get(0) + ", or remove it.");
        }
    }

    private static List<String> segments(Route route) {
        return List.of(route.pattern().getPatternString().split("/", -1));
    }

    private static boolean covers(List<String> wide, List<String> narrow) {
        for (int i = 0; i < wide.size(); i++) {
            if (i == wide.size() - 1 && ANY_SEGMENTS.matcher(wide.get(i)).matches()) {
                return true;
            }
            if (i == narrow.size() || !covers(wide.get(i), narrow.get(i))) {
                return false;
            }
        }
        return wide.size() == narrow.size();
    }

    private static boolean covers(String wide, String narrow) {
        if (ANY_SEGMENTS.matcher(narrow).matches()) {
            return ANY_SEGMENTS.matcher(wide).matches();
        }
        PathPatternParser parser = PathPatternParser.defaultInstance;
        if (parser.parse("/" + narrow).hasPatternSyntax()) {
            return wide.equals(narrow) || ANY_SEGMENT.matcher(wide).matches();
        }
        return parser.parse("/" + wide).matches(PathReadings.decoded("/" + narrow));
    }
}
