package io.github.concurrencylimiter.spring.diagnostics;

import io.github.concurrencylimiter.CallRejectedException;
import java.util.Arrays;

/**
 * The mark on a rejection whose key says where the call went, such as to which host or method. Whoever called this
 * application is not at fault for it, even if that key's share was in the way. It is a suppressed exception, so it goes wherever the rejection does.
 */
public final class OutboundRejection extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private OutboundRejection() {
        super("The key of this call is where it was going, and not who made it", null, false, false);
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
