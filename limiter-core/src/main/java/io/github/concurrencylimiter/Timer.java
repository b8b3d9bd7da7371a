package io.github.concurrencylimiter;

import java.util.concurrent.Future;

/** The time of async timeouts and of polls. Tests replace it, to decide when a timeout races a grant. */
interface Timer {

    long nanoTime();

    Future<?> schedule(Runnable task, long delayNanos);
}
