package io.github.concurrencylimiter.spring.settings;

import java.util.List;
import java.util.regex.Pattern;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Compares path patterns. */
public final class PathPatterns {

    private static final Pattern ANY_SEGMENT = Pattern.compile("\\*|\\{[\\w-]+}");
    private static final Pattern ANY_SEGMENTS = Pattern.compile("\\*\\*|\\{\\*[\\w-]+}");
    private static final PathContainer.Options VERBATIM = PathContainer.Options.create('/', false);

    private PathPatterns() {}

    /** A path that must not be decoded again. */
    public static PathContainer decoded(String path) {
        return PathContainer.parsePath(path, VERBATIM);
    }

    /**
     * Whether the wide pattern is sure to match every path that the narrow one does. They are compared segment by
     * segment, so two different wildcards or regular expressions that happen to overlap go unnoticed.
     */
    public static boolean covers(PathPattern wide, PathPattern narrow) {
        return covers(segments(wide), segments(narrow));
    }

    private static List<String> segments(PathPattern pattern) {
        return List.of(pattern.getPatternString().split("/", -1));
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
        return parser.parse("/" + wide).matches(decoded("/" + narrow));
    }
}
