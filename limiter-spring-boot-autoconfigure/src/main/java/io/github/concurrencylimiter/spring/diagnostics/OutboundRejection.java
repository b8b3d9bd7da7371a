package io.github.concurrencylimiter.spring.diagnostics;

import io.github.concurrencylimiter.CallRejectedException;

/** The rejection of a request to another service, for which whoever called this application is not at fault. */
public final class OutboundRejection {

    private OutboundRejection() {}

    /** Marks the rejection, and returns it. */
    public static CallRejectedException mark(CallRejectedException rejected) {
        return rejected.excuseCaller();
    }
}
