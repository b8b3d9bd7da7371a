package io.github.concurrencylimiter.spring.kafka;

import io.github.concurrencylimiter.spring.diagnostics.Rejections;
import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.ContainerProperties.EOSMode;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.listener.MessageListenerContainer;

/** As {@link RejectionErrorHandler}, for a container with transactions, which has this in place of an error handler. */
final class RejectionRollbackProcessor<K, V> extends DefaultAfterRollbackProcessor<K, V> {

    private final DefaultAfterRollbackProcessor<K, V> rejections = EndlessRetry.of(DefaultAfterRollbackProcessor::new);

    @Override
    public void process(
            List<ConsumerRecord<K, V>> records,
            Consumer<K, V> consumer,
            @Nullable MessageListenerContainer container,
            Exception failure,
            boolean recoverable,
            EOSMode mode) {
        if (Rejections.in(failure).isPresent()) {
            rejections.process(records, consumer, container, failure, recoverable, mode);
        } else {
            super.process(records, consumer, container, failure, recoverable, mode);
        }
    }

    @Override
    public void clearThreadState() {
        super.clearThreadState();
        rejections.clearThreadState();
    }
}
