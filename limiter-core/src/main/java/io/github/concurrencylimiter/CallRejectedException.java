package io.github.concurrencylimiter;

import java.util.concurrent.RejectedExecutionException;

/** A call was rejected, and had no fallback. Its task did not run. */
public final class CallRejectedException extends RejectedExecutionException {

    private static final long serialVersionUID = 1L;

    /** Why the call was rejected. */
    private final Rejection rejection;

    /** Whether {@link #excuseCaller} was called. */
    private volatile boolean callerExcused;

    /** Makes the exception for a rejection, for a fallback that chooses to throw or for a test. */
    public CallRejectedException(Rejection rejection) {
        super(rejection.message());
        this.rejection = rejection;
    }

    /** Which limiter rejected the call, and why. */
    public Rejection rejection() {
        return rejection;
    }

    /**
     * Whether the call's key had used up its share, and that key stands for whoever called this application. They are then
     * told so, with HTTP's 429 or gRPC's {@code RESOURCE_EXHAUSTED}, and otherwise that the service is busy.
     */
    public boolean isCallersFault() {
        return rejection.reason() == Rejection.Reason.KEY_FULL && !callerExcused;
    }

    /** Says that the key stands for something else, such as another service's host. Returns this exception. */
    public CallRejectedException excuseCaller() {
        callerExcused = true;
        return this;
    }
}
