package io.github.concurrencylimiter;

import java.util.concurrent.RejectedExecutionException;

/** A call was rejected, and had no fallback. Its task did not run. */
public final class CallRejectedException extends RejectedExecutionException {

    private static final long serialVersionUID = 1L;

    /** Why the call was rejected. */
    private final Rejection rejection;

    /** Makes the exception for a rejection, for a fallback that chooses to throw or for a test. */
    public CallRejectedException(Rejection rejection) {
        super(rejection.message());
        this.rejection = rejection;
    }

    /** Which limiter rejected the call, and why. */
    public Rejection rejection() {
        return rejection;
    }
}
