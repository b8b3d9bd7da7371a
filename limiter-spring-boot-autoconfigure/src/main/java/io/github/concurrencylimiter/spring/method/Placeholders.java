package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import java.util.Objects;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.env.Environment;

/** Fills in the <code>${...}</code> of an annotation's attributes. */
record Placeholders(ConfigurableBeanFactory beans, Environment environment) {

    /** @param subject the start of a failure's sentence */
    String resolve(String text, String subject) {
        try {
            return environment
                    .resolveRequiredPlaceholders(Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), ""))
                    .strip();
        } catch (IllegalArgumentException failure) {
            throw new LimiterSetupException(
                    subject + " '" + text + "', whose placeholder has no value.",
                    "Set the property, or give the placeholder a default.",
                    failure);
        }
    }
}
