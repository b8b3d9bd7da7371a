package io.github.concurrencylimiter.internal.gate;

/** Says what the limit is, from the calls that it hears of. Called only under the gate's lock. */
public interface LimitRule {

    /** How an admitted call ended. */
    enum Ending {
        SUCCEEDED,
        /** It failed or was cancelled, so its duration is no sign of a fast service. */
        FAILED,
        /** The service said that it has too much to do, or did not answer in time. */
        OVERLOADED
    }

    int limit();

    /** The configured limit, or its ceiling. It is set before the first call. */
    void setMax(int max);

    /** Whether the rule can do without hearing of calls, which may then pass the gate without its lock. */
    default boolean isFixed() {
        return false;
    }

    void onArrival(long now, int running, int weight);

    /** Hears of a call whose permits were among {@code running} that were held when it was admitted. */
    void onFinished(long admittedAt, long now, int running, int permits, Ending ending);
}
