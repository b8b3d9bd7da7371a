package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.spring.settings.PathPatterns;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;

/**
 * The ways in which whatever serves a request may read its path. All are decoded, and without {@code ;parameters}.
 *
 * @param written as Spring reads it by default
 * @param collapsed with no empty segments, as Spring's older matcher and lenient applications read it
 * @param resolved with no dot segments either, as a servlet container reads it
 */
record PathReadings(PathContainer written, PathContainer collapsed, PathContainer resolved) {

    static PathReadings of(PathContainer written) {
        if (isPlain(written.value())) {
            return new PathReadings(written, written, written);
        }
        List<String> segments = new ArrayList<>();
        for (PathContainer.Element element : written.elements()) {
            if (element instanceof PathContainer.PathSegment segment) {
                segments.addAll(List.of(StringUtils.tokenizeToStringArray(segment.valueToMatch(), "/", false, true)));
            }
        }
        return new PathReadings(written, joined(segments), joined(withoutDots(segments)));
    }

    private static boolean isPlain(String path) {
        return path.startsWith("/")
                && !path.endsWith("/")
                && !path.contains("//")
                && !path.contains("/.")
                && path.indexOf('%') < 0
                && path.indexOf(';') < 0;
    }

    private static Collection<String> withoutDots(List<String> segments) {
        Deque<String> kept = new ArrayDeque<>();
        for (String segment : segments) {
            if (segment.equals("..")) {
                kept.pollLast();
            } else if (!segment.equals(".")) {
                kept.addLast(segment);
            }
        }
        return kept;
    }

    private static PathContainer joined(Collection<String> segments) {
        return PathPatterns.decoded("/" + String.join("/", segments));
    }
}
