package io.github.concurrencylimiter.spring.settings;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The values of settings as people write them. */
public final class SettingText {

    private static final List<ChronoUnit> UNITS =
            List.of(ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS, ChronoUnit.MILLIS);
    private static final int LONGEST_QUOTE = 80;

    private SettingText() {}

    /** Drops the blanks and quotes that a properties file or an env file leaves around a value. */
    public static String clean(String text) {
        String bare = strip(text);
        boolean quoted = bare.length() > 1 && "\"'".indexOf(bare.charAt(0)) >= 0 && bare.endsWith(bare.substring(0, 1));
        return quoted ? strip(bare.substring(1, bare.length() - 1)) : bare;
    }

    /** Unlike {@link String#strip}, it knows the no-break spaces of text that was copied from a page. */
    private static String strip(String text) {
        IntPredicate blank = at -> Character.isWhitespace(text.charAt(at)) || Character.isSpaceChar(text.charAt(at));
        int start = 0;
        int end = text.length();
        while (start < end && blank.test(start)) {
            start++;
        }
        while (start < end && blank.test(end - 1)) {
            end--;
        }
        return text.substring(start, end);
    }

    /**
     * Converts as Boot does.
     *
     * @throws IllegalArgumentException whose message goes on from the setting's name: "must be ..., but is ..."
     */
    public static Object parse(String text, TypeDescriptor type) {
        try {
            Object value = ApplicationConversionService.getSharedInstance()
                    .convert(text, TypeDescriptor.valueOf(String.class), type);
            if (value != null && !isSeveralNumbers(text)) {
                return value;
            }
            throw new IllegalArgumentException(mismatch(text, type.getType()));
        } catch (ConversionException e) {
            throw new IllegalArgumentException(mismatch(text, type.getType()), e);
        }
    }

    /** Spring drops every blank, and so would read {@code 1 2} as 12. Thousands, as in {@code 1 000}, are one number. */
    static boolean isSeveralNumbers(String text) {
        String bare = text.strip();
        return bare.matches("[+-]?\\d+\\s[\\d\\s]*") && !bare.matches("[+-]?\\d{1,3}(\\s\\d{3}){1,3}");
    }

    /** A value as YAML would have it, such as {@code 10s} or {@code newest-first}. */
    public static String format(Object value) {
        if (value instanceof Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
        return value instanceof Duration duration ? format(duration) : value.toString();
    }

    /** The components of a record that are not null, in their order and named as in YAML. */
    public static Map<String, Object> settingsOf(Record record) {
        Map<String, Object> settings = new LinkedHashMap<>();
        SettingSchema.settingsOf(record.getClass())
                .forEach((name, component) ->
                        settings.put(name, ReflectionUtils.invokeMethod(component.getAccessor(), record)));
        settings.values().removeIf(Objects::isNull);
        return settings;
    }

    /** A user's text for a message: in quotes, on one line, and short. */
    public static String quote(String text) {
        String shown = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
        return "'" + shown.replaceAll("\\p{Cc}", "?") + "'";
    }

    private static String format(Duration duration) {
        if (duration.isZero()) {
            return "0s";
        }
        return UNITS.stream()
                .filter(unit -> duration.truncatedTo(unit).equals(duration))
                // The simple style counts milliseconds in a long.
                .filter(unit -> Math.abs(duration.toDays()) < Integer.MAX_VALUE)
                .findFirst()
                .map(unit -> DurationStyle.SIMPLE.print(duration, unit))
                .orElseGet(duration::toString);
    }

    /** Why a text is not of a type, going on from the setting's name. */
    static String mismatch(String text, Class<?> type) {
        return "must be " + expected(ClassUtils.resolvePrimitiveIfNecessary(type)) + ", but is " + quote(text);
    }

    private static String expected(Class<?> type) {
        if (type.isEnum()) {
            return Arrays.stream(Objects.requireNonNull(type.getEnumConstants()))
                    .map(SettingText::format)
                    .collect(Collectors.joining(", ", "one of ", ""));
        }
        if (type == Duration.class) {
            return "a whole number with a unit, such as 500ms, 10s or 2m";
        }
        return type == Boolean.class ? "true or false" : "a whole number up to " + Integer.MAX_VALUE;
    }
}
