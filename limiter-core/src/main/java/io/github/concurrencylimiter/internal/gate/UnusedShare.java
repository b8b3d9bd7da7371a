package io.github.concurrencylimiter.internal.gate;

import io.github.concurrencylimiter.internal.support.Log;
import java.util.concurrent.atomic.AtomicInteger;

/** Logs one line if a limiter with a share per key sees many calls before any has a key. */
final class UnusedShare {

    private static final int MANY = 1_000;

    private final String limiterName;
    private final AtomicInteger callsLeft;

    UnusedShare(String limiterName, boolean hasShare) {
        this.limiterName = limiterName;
        this.callsLeft = new AtomicInteger(hasShare ? MANY : 0);
    }

    /** Once the matter is settled, this only reads. */
    void onCall(boolean hasKey) {
        if (callsLeft.get() <= 0) {
            return;
        }
        if (hasKey) {
            callsLeft.set(0);
        } else if (callsLeft.decrementAndGet() == 0) {
            Log.warn(
                    "Limiter '" + limiterName + "' has a share per key, but none of its first " + MANY
                            + " calls had a key, so the share did not limit them. Give the calls a key or a tenant, or remove the share.",
                    null);
        }
    }
}
