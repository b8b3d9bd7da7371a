package io.github.concurrencylimiter.redis;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The latest change of one limiter's limit that this JVM knows of. Every batch takes it to Redis, which keeps the newer of
 * that and its own, and answers with what it has. So a change spreads to all JVMs, and any of them puts it back after a loss.
 */
final class StoredLimit {

    /**
     * A change to the number that it replaced is a removal. It is kept, or a JVM that missed it would put the old one back.
     *
     * @param version the time of the change in milliseconds, or more if the one before had a later time
     */
    record Change(long version, int replaced, int limit) {

        static final Change NONE = new Change(0, 0, 0);

        boolean appliesTo(int configured) {
            return replaced == configured && limit != configured;
        }

        Change followedBy(int nextReplaced, int nextLimit) {
            return new Change(Math.max(version + 1, System.currentTimeMillis()), nextReplaced, nextLimit);
        }
    }

    private static final int NO_LIMITER_YET = -1;

    private final Runnable onChanged;
    private final AtomicReference<Change> known = new AtomicReference<>(Change.NONE);
    private volatile int configured = NO_LIMITER_YET;

    StoredLimit(Runnable onChanged) {
        this.onChanged = onChanged;
    }

    int limitInForce(int configuredNow) {
        if (configured != configuredNow) {
            configured = configuredNow;
        }
        Change change = known();
        return change.appliesTo(configuredNow) ? change.limit() : configuredNow;
    }

    Change known() {
        return Objects.requireNonNull(known.get());
    }

    /** Only a JVM that follows a change keeps it alive. Or it could outlast a deployment, and return with a rollback. */
    boolean follows(Change change) {
        return change.appliesTo(configured);
    }

    void onAnswer(Change sent, Change stored) {
        if (stored.version() == 0 && sent.replaced() != sent.limit()) {
            // It has expired, as nobody follows it.
            if (!follows(sent)) {
                known.compareAndSet(sent, Change.NONE);
            }
        } else {
            adopt(stored);
        }
    }

    /** Redis may have stored a change whose answer was lost, or may yet. The next batch then replaces it with the last. */
    void undo(Change unanswered, Change last) {
        adopt(new Change(unanswered.version() + 1, last.replaced(), last.limit()));
    }

    private void adopt(Change change) {
        Change before = known.getAndUpdate(last -> change.version() >= last.version() ? change : last);
        if (change.version() >= before.version() && !change.equals(before)) {
            onChanged.run();
        }
    }
}
