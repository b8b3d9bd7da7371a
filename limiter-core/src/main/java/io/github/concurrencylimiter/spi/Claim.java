package io.github.concurrencylimiter.spi;

import java.util.Objects;

/** The answer of a {@link PermitStore} to one request. */
public final class Claim {

    /** The kinds of answer. More may be added. */
    public enum Status {
        /** The call may run. */
        GRANTED,
        /** Every permit is taken. */
        FULL,
        /** The key's share is taken. */
        KEY_FULL,
        /** The store cannot tell. */
        UNAVAILABLE
    }

    private static final Claim FULL = new Claim(Status.FULL, () -> {});
    private static final Claim KEY_FULL = new Claim(Status.KEY_FULL, () -> {});
    private static final Claim UNAVAILABLE = new Claim(Status.UNAVAILABLE, () -> {});

    private final Status status;
    private final Runnable release;

    private Claim(Status status, Runnable release) {
        this.status = status;
        this.release = release;
    }

    /**
     * A permit.
     *
     * @param release gives the permit back. The limiter runs it exactly once, on any thread; it must not block.
     */
    public static Claim granted(Runnable release) {
        return new Claim(Status.GRANTED, Objects.requireNonNull(release, "release"));
    }

    /** A refusal because every permit is taken. */
    public static Claim full() {
        return FULL;
    }

    /** A refusal because the key's share is taken. */
    public static Claim keyFull() {
        return KEY_FULL;
    }

    /** A refusal because the store cannot be reached or cannot answer. */
    public static Claim unavailable() {
        return UNAVAILABLE;
    }

    /** Which answer this is. */
    public Status status() {
        return status;
    }

    /** Gives a granted permit back. Does nothing for a refusal. */
    public void release() {
        release.run();
    }
}
