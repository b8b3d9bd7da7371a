package io.github.concurrencylimiter.spring.kafka;

import java.util.Map;
import java.util.function.Function;
import org.springframework.kafka.KafkaException;
import org.springframework.kafka.listener.FailedRecordProcessor;
import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.ExponentialBackOff;

/** How a rejected record is tried again. */
final class EndlessRetry {

    private static final long FIRST_PAUSE_MILLIS = 50;

    /** The consumer does not poll while it pauses, so this stays far below any max.poll.interval.ms. */
    private static final long LONGEST_PAUSE_MILLIS = 2_000;

    private EndlessRetry() {}

    static BackOff backOff() {
        ExponentialBackOff backOff = new ExponentialBackOff(FIRST_PAUSE_MILLIS, 2);
        backOff.setMaxInterval(LONGEST_PAUSE_MILLIS);
        return backOff;
    }

    /** Makes a processor that never gives up, whatever exception the rejection is wrapped in. */
    static <P extends FailedRecordProcessor> P of(Function<BackOff, P> constructor) {
        P processor = constructor.apply(backOff());
        processor.setClassifications(Map.of(), true);
        // The limiter's meters count rejections. A stack trace for each would flood the log when it is least wanted.
        processor.setLogLevel(KafkaException.Level.DEBUG);
        return processor;
    }
}
