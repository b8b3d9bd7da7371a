package io.github.concurrencylimiter.spring.endpoint;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterSettings;
import io.github.concurrencylimiter.spring.registry.CatalogEntry;
import io.github.concurrencylimiter.spring.registry.LiveSetting;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

    /** Applies all of it or, by throwing, none. A shared limit changes on every JVM, and the rest on this one. */
    void applyTo(CatalogEntry entry) {
        LimiterSettings now = entry.control().settings();
        try {
            var unused = LiveSetting.with(now, values);
        } catch (IllegalArgumentException refused) {
            throw refusal(refused.getMessage() + ".");
        }
        StringJoiner line = new StringJoiner(", ", entry.subject() + " changed: ", "");
        Map<LiveSetting<?>, Object> local = new LinkedHashMap<>(values);
        // First, as this alone can still fail.
        if (now.isShared() && local.remove(LiveSetting.MAX_CONCURRENT) instanceof Integer limit) {
            line.add("maxConcurrent from " + entry.control().stats().limit() + " to " + limit + " on every JVM");
            try {
                ((ConcurrencyLimiter) entry.control()).setClusterMaxConcurrent(limit);
            } catch (IllegalStateException failure) {
                throw new NotStoredException(failure);
            }
        }
        LimiterSettings before = entry.control().update(settings -> LiveSetting.with(settings, local));
        local.forEach((setting, value) -> line.add(setting.name() + " from "
                + SettingText.format(Objects.requireNonNull(setting.getter().apply(before))) + " to "
                + SettingText.format(value)));
        LOG.info(line.toString());
    }

    /** The change was valid, but the permit store did not take it. */
    static final class NotStoredException extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        NotStoredException(IllegalStateException cause) {
            super(cause.getMessage(), cause);
        }
    }
}
