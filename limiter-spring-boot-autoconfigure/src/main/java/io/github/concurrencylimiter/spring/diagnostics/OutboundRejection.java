package io.github.concurrencylimiter.spring.diagnostics;

import io.github.concurrencylimiter.CallRejectedException;
import java.util.Arrays;

/**
 * The mark on the rejection of a request to another service. Whoever called this application is not at fault for it,
 * even if a key's share was in the way. It is a suppressed exception, so it goes wherever the rejection does.
 */
public final class OutboundRejection extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private OutboundRejection() {
        super("A request to another service was not sent", null, false, false);
    }

    /** Marks the rejection, and returns it. */
    public static CallRejectedException mark(CallRejectedException rejected) {
        rejected.addSuppressed(new OutboundRejection());
        return rejected;
    }

    /** Whether the rejection has the mark. */
    public static boolean isOn(CallRejectedException rejected) {
        return Arrays.stream(rejected.getSuppressed()).anyMatch(OutboundRejection.class::isInstance);
    }
}
