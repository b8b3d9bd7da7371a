package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.Rejection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Logs refusals: one warning a minute at most, however many there are. */
final class RefusalLog {

    private static final Log LOG = LogFactory.getLog(RefusalLog.class);
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final LongSupplier clock;
    private final AtomicLong quietUntil;
    private final LongAdder refusals = new LongAdder();

    RefusalLog(LongSupplier clock) {
        this.clock = clock;
        this.quietUntil = new AtomicLong(clock.getAsLong());
    }

    void refused(Rejection rejection) {
        refusals.increment();
        long now = clock.getAsLong();
        long until = quietUntil.get();
        if (now - until >= 0 && quietUntil.compareAndSet(until, now + QUIET_NANOS)) {
            LOG.warn("Refused an HTTP request (" + refusals.sum() + " since the start). " + rejection.message()
                    + ". For the next minute, refusals are logged at debug level only.");
        } else if (LOG.isDebugEnabled()) {
            LOG.debug("Refused an HTTP request. " + rejection.message() + ".");
        }
    }
}
