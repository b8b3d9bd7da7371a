package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.PREFIX;

import io.github.concurrencylimiter.spring.diagnostics.Mistakes;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Required;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.OriginTrackedValue;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.env.PropertySources;
import org.springframework.util.PlaceholderResolutionException;

/** Boot's binder, over our properties under their resolved keys. It gathers the mistakes, where Boot stops at one. */
final class SettingBinder implements BindHandler {

    private static final String LISTS = "A list is numbered from 0, with no gap, and comes whole from one source. So a"
            + " profile or variable that changes an entry must repeat the rest.";

    final Mistakes mistakes = new Mistakes();

    /** What is missing. It counts only if nothing is misspelt or invalid, which would be reported as missing too. */
    final Mistakes omissions = new Mistakes();

    /** The unresolved placeholders under {@code redis}, which a profile without Redis need not supply. */
    final Mistakes onlyWithRedis = new Mistakes();

    final SettingResolver resolver;

    private final PlaceholdersResolver placeholders;
    private final Binder binder;

    SettingBinder(PropertySources all, Predicate<Property> wanted, List<ConversionService> converters) {
        List<ConfigurationPropertySource> sources = Property.flatten(all).toList();
        List<Property> listed = new ArrayList<>();
        for (int rank = 0; rank < sources.size(); rank++) {
            listed.addAll(Property.listedIn(sources.get(rank), rank));
        }
        resolver = new SettingResolver(listed.stream().filter(wanted).toList(), mistakes);
        placeholders = BootBinding.placeholders(all);
        PlaceholdersResolver cleaning = value -> value instanceof String ? textOf(value) : value;
        binder = new Binder(resolved(sources), cleaning, converters, null, this, null);
    }

    /** Leaves out the sources with nothing of ours, since the binder asks each one for every setting of every entry. */
    private List<ConfigurationPropertySource> resolved(List<ConfigurationPropertySource> sources) {
        List<ConfigurationPropertySource> resolved = new ArrayList<>();
        Map<Integer, Map<String, Object>> byRank = new HashMap<>();
        resolver.inForce.forEach((key, property) -> byRank.computeIfAbsent(property.rank(), rank -> new HashMap<>())
                .put(key, OriginTrackedValue.of(property.text(), property.origin())));
        for (int rank = 0; rank < sources.size(); rank++) {
            Map<String, Object> values = byRank.get(rank);
            if (values != null) {
                resolved.add(
                        ConfigurationPropertySource.from(new OriginTrackedMapPropertySource(PREFIX, values, true)));
            } else if (!(sources.get(rank) instanceof IterableConfigurationPropertySource)) {
                // A source that cannot list its keys, such as JNDI, stays as it is, and the binder asks it.
                resolved.add(sources.get(rank));
            }
        }
        return resolved;
    }

    /** A value that is blank or wrong counts as left out. Maps stay empty, as Boot would change the names in them. */
    <T> T bind(String key, Class<T> type) {
        return binder.bindOrCreate(key, type);
    }

    @Override
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        return target.getType().toClass() == Map.class ? null : target;
    }

    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object value) {
        ConfigurationProperty property = context.getConfigurationProperty();
        if (value instanceof Record entry) {
            requireSettings(name.toString(), entry);
        } else if (property != null && !(value instanceof List)) {
            resolver.origins.put(name.toString(), property.getOrigin());
            String text = textOf(property.getValue());
            if (value instanceof Integer && SettingText.isSeveralNumbers(text)) {
                throw new NumberFormatException(text);
            }
            return text.isEmpty() || !isInRange(name.toString(), value) ? null : value;
        }
        return value;
    }

    @Override
    public @Nullable Object onFailure(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception failure)
            throws Exception {
        ConfigurationProperty property = context.getConfigurationProperty();
        if (failure instanceof UnboundConfigurationPropertiesException gap) {
            String key = gap.getUnboundProperties().iterator().next().getName().toString();
            omissions.add(resolver.subject(key) + " is blank, or comes after a gap in its list.", LISTS);
            return null;
        } else if (property == null) {
            throw failure;
        }
        resolver.origins.put(name.toString(), property.getOrigin());
        String subject = resolver.subject(name.toString());
        if (failure instanceof PlaceholderResolutionException) {
            // The text is not shown, as a URL may hold a password.
            String keys = String.join(
                    " and ", Property.placeholdersIn(property.getValue().toString()));
            Mistakes list = subject.startsWith(PREFIX + ".redis.") ? onlyWithRedis : mistakes;
            list.add(
                    subject + " has a placeholder that cannot be resolved.",
                    "Set " + keys + ", or give the placeholder a default after a colon.");
        } else if (!textOf(property.getValue()).isEmpty()) {
            invalid(subject + " "
                    + SettingText.mismatch(
                            textOf(property.getValue()), target.getType().toClass()));
        }
        return null;
    }

    /** No duration is negative. The other ranges of limiters and executors are known to their builders. */
    private boolean isInRange(String key, Object value) {
        int sign = value instanceof Duration time ? time.compareTo(Duration.ZERO) : 1;
        sign = value instanceof Integer number && key.endsWith(".outage-max-concurrent") ? number : sign;
        int least = key.startsWith(PREFIX + ".redis.") ? 1 : 0;
        if (sign < least) {
            String range = least > 0 ? " must be above 0, but is " : " must be 0 or more, but is ";
            invalid(resolver.subject(key) + range + SettingText.format(value));
        }
        return sign >= least;
    }

    private void invalid(String description) {
        mistakes.add(description + ".", "Correct the value where it is set.");
    }

    private void requireSettings(String key, Record entry) {
        SettingSchema.settingsOf(entry.getClass()).forEach((setting, component) -> {
            if (component.isAnnotationPresent(Required.class)
                    && !SettingText.settingsOf(entry).containsKey(setting)) {
                omissions.add(
                        resolver.subject(key) + " has no " + setting + ".",
                        "Set " + key + "." + setting + ". " + LISTS);
            }
        });
    }

    private String textOf(@Nullable Object value) {
        return SettingText.clean(String.valueOf(placeholders.resolvePlaceholders(value)));
    }
}
