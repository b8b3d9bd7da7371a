package io.github.concurrencylimiter.spring.kafka;

import io.github.concurrencylimiter.spring.diagnostics.Rejections;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.AdapterUtils;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.support.MessageHandlerMethodFactory;
import org.springframework.messaging.handler.invocation.InvocableHandlerMethod;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.util.backoff.BackOffExecution;
import reactor.core.publisher.Mono;

/**
 * Calls a container's listener again when its future, {@code Mono} or coroutine ends in a rejection.
 *
 * <p>An error handler cannot do that: Spring Kafka commits such a record before it asks one. So it gets a result that
 * stays open until an attempt is not rejected. If the container stops first, the record is still uncommitted.
 */
final class AsyncRetries implements MessageHandlerMethodFactory {

    private final MessageHandlerMethodFactory methods;
    private final ScheduledThreadPoolExecutor timer;
    private volatile @Nullable AbstractMessageListenerContainer<?, ?> container;

    AsyncRetries(MessageHandlerMethodFactory methods) {
        this.methods = methods;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("concurrency-limiter-kafka-");
        threads.setDaemon(true);
        // Its thread ends by itself, so it needs no shutdown.
        this.timer = new ScheduledThreadPoolExecutor(1, threads);
        timer.setKeepAliveTime(5, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
    }

    /** Until this is called, and if the container has the application's own error handler, nothing is retried. */
    void runIn(MessageListenerContainer made) {
        if (made instanceof AbstractMessageListenerContainer<?, ?> known) {
            container = known;
        }
    }

    @Override
    public InvocableHandlerMethod createInvocableHandlerMethod(Object bean, Method method) {
        InvocableHandlerMethod listener = methods.createInvocableHandlerMethod(bean, method);
        if (!AdapterUtils.isAsyncReply(method.getReturnType()) && !KotlinDetector.isSuspendingFunction(method)) {
            return listener;
        }
        return new InvocableHandlerMethod(listener) {
            @Override
            public @Nullable Object invoke(Message<?> message, @Nullable Object... arguments) throws Exception {
                AbstractMessageListenerContainer<?, ?> owner = container;
                return owner != null && owner.getCommonErrorHandler() instanceof RejectionErrorHandler
                        ? new Delivery(() -> listener.invoke(message, arguments), owner).start()
                        : listener.invoke(message, arguments);
            }
        };
    }

    /** The attempts at one record, or one batch. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every failure goes to the outcome.
    private final class Delivery {
        private final Callable<@Nullable Object> listener;
        private final MessageListenerContainer owner;
        private final BackOffExecution pauses = EndlessRetry.backOff().start();
        private final CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();
        private volatile CompletableFuture<?> attempt = outcome;

        Delivery(Callable<@Nullable Object> listener, MessageListenerContainer owner) {
            this.listener = listener;
            this.owner = owner;
            outcome.whenComplete((value, failure) -> attempt.cancel(true));
        }

        /** A thrown rejection is retried here too: after a seek, Spring Kafka 3 waits for its commit for good. */
        @Nullable
        Object start() throws Exception {
            try {
                Object result = listener.call();
                if (result == null) {
                    return null;
                }
                follow(result);
            } catch (Exception failure) {
                if (Rejections.in(failure).isEmpty()) {
                    throw failure;
                }
                onFailure(failure);
            }
            return outcome;
        }

        private void follow(@Nullable Object result) {
            attempt = asFuture(result);
            attempt.whenComplete((value, failure) -> {
                if (failure == null) {
                    outcome.complete(value);
                } else {
                    onFailure(failure);
                }
            });
        }

        private void onFailure(Throwable failure) {
            if (Rejections.in(failure).isEmpty()) {
                outcome.completeExceptionally(failure);
                return;
            }
            // A poll's records are rejected together. Without chance they would all come back together too.
            long pause = pauses.nextBackOff();
            timer.schedule(this::retry, ThreadLocalRandom.current().nextLong(pause / 2, pause), TimeUnit.MILLISECONDS);
        }

        private void retry() {
            try {
                if (owner.isRunning() && !outcome.isDone()) {
                    follow(listener.call());
                }
            } catch (Throwable failure) {
                onFailure(failure);
            }
        }
    }

    /** In this order, Reactor is loaded only for a listener that has it. */
    private static CompletableFuture<?> asFuture(@Nullable Object result) {
        if (result instanceof CompletableFuture<?> future) {
            return future;
        }
        return result == null ? CompletableFuture.completedFuture(null) : ((Mono<?>) result).toFuture();
    }
}
