package io.github.concurrencylimiter.spring.endpoint;

import io.github.concurrencylimiter.LimiterSettings;
import io.github.concurrencylimiter.spring.registry.CatalogEntry;
import io.github.concurrencylimiter.spring.registry.LiveSetting;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.core.convert.TypeDescriptor;

/** The new values that a request gives to a running limiter or executor. */
record Change(Map<LiveSetting<?>, Object> values) {

    static final List<String> FIELDS =
            LiveSetting.ALL.stream().map(LiveSetting::name).toList();

    private static final Log LOG = LogFactory.getLog(LimitersEndpoint.class);

    /** From a text, or null, for each of {@link #FIELDS} in turn. */
    static Change parse(@Nullable String... texts) {
        Map<LiveSetting<?>, Object> values = new LinkedHashMap<>();
        for (int index = 0; index < texts.length; index++) {
            LiveSetting<?> setting = LiveSetting.ALL.get(index);
            String text = texts[index];
            if (text != null) {
                values.put(setting, parse(setting, SettingText.clean(text)));
            }
        }
        if (values.isEmpty()) {
            throw refusal("The request changes nothing. Send one or more of " + String.join(", ", FIELDS) + ".");
        }
        return new Change(values);
    }

    private static Object parse(LiveSetting<?> setting, String text) {
        try {
            return SettingText.parse(text, TypeDescriptor.valueOf(setting.type()));
        } catch (IllegalArgumentException invalid) {
            throw refusal(setting.name() + " " + invalid.getMessage() + ".");
        }
    }

    static InvalidEndpointRequestException refusal(String cause) {
        return new InvalidEndpointRequestException(cause, cause);
    }

    /**
     * Applies all of it or, by throwing, none.
     *
     * @return a warning, if the change does less than its sender may think
     */
    Optional<String> applyTo(CatalogEntry entry) {
        LimiterSettings before;
        try {
            before = entry.control().update(settings -> LiveSetting.with(settings, values));
        } catch (IllegalArgumentException refused) {
            throw refusal(refused.getMessage() + ".");
        }
        StringJoiner line = new StringJoiner(", ", entry.subject() + " changed: ", "");
        values.forEach((setting, value) -> line.add(setting.name() + " from "
                + SettingText.format(Objects.requireNonNull(setting.getter().apply(before))) + " to "
                + SettingText.format(value)));
        LOG.info(line.toString());
        Object maxConcurrent = values.get(LiveSetting.ALL.get(0));
        if (maxConcurrent == null || !before.isShared()) {
            return Optional.empty();
        }
        String warning =
                "Limiter '" + entry.name() + "' is shared between JVMs, but only this JVM now has maxConcurrent "
                        + maxConcurrent + ". Each JVM admits calls up to its own limit, so the highest"
                        + " one stays in force. Send the change to every JVM.";
        LOG.warn(warning);
        return Optional.of(warning);
    }
}
