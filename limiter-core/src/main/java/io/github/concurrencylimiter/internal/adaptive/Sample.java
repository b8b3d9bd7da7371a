package io.github.concurrencylimiter.internal.adaptive;

/**
 * A call that has ended.
 *
 * @param running the permits that were held when it was admitted, its own included
 */
record Sample(long nanos, int running, int permits, boolean failed) {

    /** The highest limit under which there was no room for another such call. */
    long highestFilledLimit() {
        return (long) running + permits - 1;
    }
}
