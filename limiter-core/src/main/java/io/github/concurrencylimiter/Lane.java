package io.github.concurrencylimiter;

import org.jspecify.annotations.Nullable;

/** The running and waiting calls of one key, or of the calls with no key. Guarded by the gate's lock. */
final class Lane {

    final @Nullable Key key;
    final Line waiters = new Line();
    private final int share;

    /** Not kept for calls with no key, which mostly come and go without the lock. */
    int running;

    /** The permit store last said that other JVMs hold this key's share. */
    boolean paused;

    /** Whether the queue lists this lane as able to run, and under which rank. */
    boolean ready;

    long rank;

    Lane(@Nullable Key key, int share) {
        this.key = key;
        this.share = share;
    }

    boolean hasRoom() {
        return running < share;
    }

    /** The calls that count against this key, with those in other JVMs if they are known to fill its share. */
    long calls(boolean shareTakenElsewhere) {
        return (long) (paused || shareTakenElsewhere ? share : running) + waiters.size();
    }
}
