package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What ties an entry of the settings, or an annotated method, to its limiter. {@link LimiterCatalog#use} makes one. An
 * option that the limiter cannot honour stops the start, under the name by which the user set it.
 *
 * @param view the limiter with the options so far
 * @param optionNames gives an option's full name, for a message
 */
public record LimiterUse(ConcurrencyLimiter limiter, Limiter view, UnaryOperator<String> optionNames) {

    /** With this priority. Null leaves the calls to inherit theirs. */
    public LimiterUse withPriority(@Nullable Priority priority) {
        if (priority == null) {
            return this;
        }
        if (priority != Priority.NORMAL && !limiter.settings().takesPriorities()) {
            throw mistake(
                    "priority",
                    SettingText.format(priority),
                    "has queue-order unfair, which allows no priorities",
                    "Remove the priority, or give the limiter another queue-order.");
        }
        return with(view.withPriority(priority));
    }

    /** With the longest wait that this option gives. Null leaves it to the queue's timeout. */
    public LimiterUse withMaxWait(String option, @Nullable Duration maxWait) {
        if (maxWait == null) {
            return this;
        }
        if (!maxWait.isZero() && limiter.stats().queueSize() == 0) {
            throw mistake(
                    option, "set", "has no queue to wait in", "Give the limiter a queue-size, or remove that wait.");
        }
        return with(view.withMaxWait(maxWait));
    }

    /** With the name that its calls have among the limiter's holders. */
    public LimiterUse withOrigin(String origin) {
        return with(view.withOrigin(origin));
    }

    /** Whether the limiter has a share for each key, or lets keys take turns. */
    public boolean takesKeys() {
        return limiter.settings().takesKeys();
    }

    /** Stops the start if the limiter has no use for the keys that this option gives. */
    public void requireKeys(String option) {
        if (!takesKeys()) {
            throw mistake(
                    option,
                    "set",
                    "makes no use of keys",
                    "Give the limiter max-concurrent-per-key or queue-order round-robin, or remove " + option + ".");
        }
    }

    private LimiterUse with(Limiter changed) {
        return new LimiterUse(limiter, changed, optionNames);
    }

    private LimiterSetupException mistake(String option, String value, String obstacle, String action) {
        return new LimiterSetupException(
                optionNames.apply(option) + " is " + value + ", but the limiter '" + limiter.name() + "' " + obstacle
                        + ".",
                action);
    }
}
