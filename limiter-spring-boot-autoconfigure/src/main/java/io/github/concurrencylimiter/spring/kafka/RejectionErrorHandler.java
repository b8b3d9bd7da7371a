package io.github.concurrencylimiter.spring.kafka;

import io.github.concurrencylimiter.spring.diagnostics.Rejections;
import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RetryListener;

/**
 * Spring Kafka's default error handler, but for a rejection, which is tried again without end.
 *
 * <p>Rejections go to a second handler, so that they neither use up nor renew the attempts of a record that also fails.
 * A back-off function would not do: it is not asked again while the outermost exception keeps its class.
 */
final class RejectionErrorHandler extends DefaultErrorHandler {

    private final DefaultErrorHandler rejections = EndlessRetry.of(DefaultErrorHandler::new);

    RejectionErrorHandler() {
        setRetryListeners(new LeaveBatchRetries());
    }

    @Override
    public void handleRemaining(
            Exception failure,
            List<ConsumerRecord<?, ?>> records,
            Consumer<?, ?> consumer,
            MessageListenerContainer container) {
        if (Rejections.in(failure).isPresent()) {
            rejections.handleRemaining(failure, records, consumer, container);
        } else {
            super.handleRemaining(failure, records, consumer, container);
        }
    }

    @Override
    public void handleBatch(
            Exception failure,
            ConsumerRecords<?, ?> batch,
            Consumer<?, ?> consumer,
            MessageListenerContainer container,
            Runnable invokeListener) {
        Exception rejected = failure;
        if (Rejections.in(failure).isEmpty()) {
            try {
                super.handleBatch(failure, batch, consumer, container, invokeListener);
                return;
            } catch (RejectedRetry retry) {
                rejected = retry;
            }
        }
        // With an index, the handler seeks back and returns, so that each later failure is judged anew.
        rejections.handleBatch(
                Rejections.first(BatchListenerFailedException.class, rejected)
                        .orElse(new BatchListenerFailedException("The batch was rejected", rejected, 0)),
                batch,
                consumer,
                container,
                invokeListener);
    }

    @Override
    public void clearThreadState() {
        super.clearThreadState();
        rejections.clearThreadState();
    }

    /** A batch that failed is retried in a loop, in which rejections would count as attempts. */
    private static final class LeaveBatchRetries implements RetryListener {

        @Override
        public void failedDelivery(ConsumerRecord<?, ?> record, @Nullable Exception failure, int attempt) {}

        @Override
        public void failedDelivery(ConsumerRecords<?, ?> batch, Exception failure, int attempt) {
            if (Rejections.in(failure).isPresent()) {
                throw new RejectedRetry(failure);
            }
        }
    }

    private static final class RejectedRetry extends RuntimeException {

        private static final long serialVersionUID = 1L;

        RejectedRetry(Exception failure) {
            super(failure);
        }
    }
}
