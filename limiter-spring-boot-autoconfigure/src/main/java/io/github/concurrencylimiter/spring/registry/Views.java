package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.time.Duration;

/** Makes the views of a limiter that settings and annotations ask for, or stops the start with the setting's name. */
public final class Views {

    private Views() {}

    /** The limiter with this priority. */
    public static Limiter withPriority(ConcurrencyLimiter limiter, Priority priority, String setting) {
        try {
            return limiter.withPriority(priority);
        } catch (IllegalStateException unfit) {
            throw new LimiterSetupException(
                    setting + " is " + SettingText.format(priority) + ", but the limiter '" + limiter.name()
                            + "' has queue-order unfair, which allows no priorities.",
                    "Remove the priority, or give the limiter another queue-order.",
                    unfit);
        }
    }

    /** Checks that a call could wait for this long. */
    public static void requireQueue(ConcurrencyLimiter limiter, Duration maxWait, String setting) {
        if (!maxWait.isZero() && limiter.stats().queueSize() == 0) {
            throw new LimiterSetupException(
                    setting + " is set, but the limiter '" + limiter.name() + "' has no queue to wait in.",
                    "Give the limiter a queue-size, or remove that wait.");
        }
    }

    /** Checks that the limiter takes keys. */
    public static void requireKeys(ConcurrencyLimiter limiter, String setting) {
        try {
            limiter.forKey("");
        } catch (IllegalStateException unfit) {
            throw new LimiterSetupException(
                    setting + " is set, but the limiter '" + limiter.name() + "' makes no use of keys.",
                    "Give the limiter max-concurrent-per-key or queue-order round-robin, or remove " + setting + ".",
                    unfit);
        }
    }
}
