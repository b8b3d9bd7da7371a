package io.github.concurrencylimiter.sample.quotes;

import io.github.concurrencylimiter.Rejection;
import org.jspecify.annotations.Nullable;

/**
 * A price, and where it came from.
 *
 * @param source {@code live} or {@code fallback}
 * @param reason why the supplier was not asked; null in a live quote
 */
public record Quote(String source, Rejection.@Nullable Reason reason, int priceCents) {

    static Quote live(int priceCents) {
        return new Quote("live", null, priceCents);
    }

    static Quote fallback(Rejection.Reason reason, int priceCents) {
        return new Quote("fallback", reason, priceCents);
    }
}
