package io.github.concurrencylimiter.spring.settings;

import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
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
    private static final Pattern WRAPPED = Pattern.compile("(?sU)^\\s*([\"']?)\\s*(.*?)\\s*\\1\\s*$");

    private SettingText() {}

    /** Drops the blanks and quotes that a properties file or an env file leaves around a value. */
    public static String clean(String text) {
        return WRAPPED.matcher(text).replaceFirst("$2");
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
            if (value != null) {
                return value;
            }
            throw new IllegalArgumentException(mismatch(text, type));
        } catch (ConversionException e) {
            throw new IllegalArgumentException(mismatch(text, type), e);
        }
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
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            Object value = ReflectionUtils.invokeMethod(component.getAccessor(), record);
            if (value != null) {
                settings.put(DataObjectPropertyName.toDashedForm(component.getName()), value);
            }
        }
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
    public static String mismatch(String text, TypeDescriptor type) {
        return "must be " + expected(ClassUtils.resolvePrimitiveIfNecessary(type.getType())) + ", but is "
                + quote(text);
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
