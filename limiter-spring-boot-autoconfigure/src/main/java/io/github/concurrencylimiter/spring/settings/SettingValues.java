package io.github.concurrencylimiter.spring.settings;

import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.PlaceholderResolutionException;

/**
 * Picks the setting in force for each key, and has Boot resolve and convert its value. As in Boot, the first source to
 * name a key decides it, a blank value takes the setting away, and a list comes whole from one source.
 */
final class SettingValues {

    private static final Pattern LIST = Pattern.compile("pointcuts|clients|web\\.routes");
    private static final Set<String> ABOVE_ZERO =
            Set.of("max-concurrent-per-key", "min-concurrent", "warn-if-held-for", "lease", "timeout");

    /** The unresolved placeholders under {@code redis}, which a profile without Redis need not supply. */
    final Mistakes onlyWithRedis = new Mistakes();

    private final Mistakes mistakes;
    private final PlaceholdersResolver placeholders;
    private final Binder binder;
    private String textToConvert = "";

    SettingValues(PlaceholdersResolver placeholders, List<ConversionService> converters, Mistakes mistakes) {
        this.mistakes = mistakes;
        this.placeholders = placeholders;
        // A binder is costly to make, and would change our names. So one serves all, from a source of a single text.
        ConfigurationPropertySource source = name -> new ConfigurationProperty(name, textToConvert, null);
        this.binder = new Binder(List.of(source), null, converters, null, null, null);
    }

    /** The settings in force by key, with their values. */
    NavigableMap<String, Setting> inForce(List<Setting> settings) {
        NavigableMap<String, Setting> inForce = new TreeMap<>();
        Map<String, Integer> rankOfList = new HashMap<>();
        settings.sort(Comparator.comparingInt(setting -> setting.property().rank()));
        for (Setting setting : settings) {
            Property property = setting.property();
            Matcher list = LIST.matcher(setting.key());
            if (list.lookingAt()
                    && rankOfList.computeIfAbsent(list.group(), key -> property.rank()) < property.rank()) {
                continue;
            }
            Setting first = inForce.computeIfAbsent(
                    setting.key(), key -> new Setting(key, setting.type(), property, valueOf(setting)));
            if (first.property().rank() == property.rank()
                    && !SettingText.clean(first.property().text()).equals(SettingText.clean(property.text()))) {
                mistakes.add(
                        setting.subject() + " is set again, in another spelling and to another value ("
                                + first.property().origin() + ").",
                        "Remove one of the two. Letter case, '-' and '_' make no difference to a key or a name.");
            }
        }
        return inForce;
    }

    private @Nullable Object valueOf(Setting setting) {
        String text = setting.property().text();
        TypeDescriptor type = setting.type();
        try {
            textToConvert = SettingText.clean(String.valueOf(placeholders.resolvePlaceholders(text)));
            Bindable<?> target = Bindable.of(type.getResolvableType()).withAnnotations(type.getAnnotations());
            return textToConvert.isEmpty()
                    ? null
                    : inRange(setting, binder.bind("value", target).orElse(null));
        } catch (BindException mismatch) {
            return invalid(setting, SettingText.mismatch(textToConvert, type));
        } catch (PlaceholderResolutionException unresolved) {
            // The text is not shown, as a URL may hold a password.
            Mistakes list = setting.key().startsWith("redis.") ? onlyWithRedis : mistakes;
            list.add(
                    setting.subject() + " has a placeholder that cannot be resolved.",
                    "Set " + String.join(" and ", setting.property().placeholders())
                            + ", or give the placeholder a default after a colon.");
            return null;
        }
    }

    private @Nullable Object inRange(Setting setting, @Nullable Object value) {
        String name = setting.key().substring(setting.key().lastIndexOf('.') + 1);
        int least = ABOVE_ZERO.contains(name) ? 1 : 0;
        if ((value instanceof Integer number && number < least && !name.equals("aspect-order"))
                || (value instanceof Duration duration && duration.compareTo(Duration.ofNanos(least)) < 0)) {
            String range = least > 0 ? "above 0" : "0 or more";
            return invalid(setting, "must be " + range + ", but is " + SettingText.format(value));
        }
        return value;
    }

    private @Nullable Object invalid(Setting setting, String problem) {
        mistakes.add(setting.subject() + " " + problem + ".", "Correct the value where it is set.");
        return null;
    }
}
