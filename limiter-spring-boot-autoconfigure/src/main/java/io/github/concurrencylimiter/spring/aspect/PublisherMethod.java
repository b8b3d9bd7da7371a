package io.github.concurrencylimiter.spring.aspect;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.task.TaskDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/**
 * A method that returns a reactive type, or suspends. Each subscription takes a {@link Turn}, which {@code using} ends
 * before it passes on a terminal signal, so that a retry finds the permit free.
 */
record PublisherMethod(Limit limit, ReactiveType type, TaskDecorator propagation) implements MethodInterceptor {

    @Override
    public Object invoke(MethodInvocation invocation) {
        Limiter limiter;
        try {
            limiter = limit.limiterFor(invocation);
        } catch (RuntimeException failure) {
            return type.fromPublisher(Mono.error(failure));
        }
        return type.fromPublisher(
                type.isMultiValue()
                        ? Flux.using(() -> new Turn(invocation, limiter), Turn::many, Turn::end)
                        : Mono.using(() -> new Turn(invocation, limiter), Turn::one, Turn::end));
    }

    /**
     * One subscription's place in the queue, and then its permit. A cancellation and a grant race to complete {@link
     * #admission}. If the grant wins, the permit is in it for {@link #end} to close; if not, the limiter takes it back.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The handlers report to the subscriber.
    private final class Turn {

        private final MethodInvocation invocation;
        private final Caller caller = new Caller(propagation);
        private final CompletableFuture<Permit> admission;
        private volatile @Nullable Rejection rejection;
        private volatile boolean ended;

        Turn(MethodInvocation invocation, Limiter limiter) {
            this.invocation = invocation;
            this.admission = limiter.acquireAsync();
        }

        Flux<?> many() {
            return Mono.create(this::completeWhenDecided)
                    .thenMany(Flux.defer(this::start))
                    .doOnComplete(this::succeed);
        }

        Mono<?> one() {
            return Mono.create(this::completeWhenDecided)
                    .then(Mono.defer(() -> Mono.from(start())))
                    .doOnSuccess(value -> succeed());
        }

        private void completeWhenDecided(MonoSink<Void> decided) {
            // Not whenComplete, which would wrap each rejection in a second exception.
            admission.handle((permit, failure) -> {
                if (!ended) {
                    goOn(decided, failure);
                }
                return decided;
            });
            caller.returned();
        }

        private void goOn(MonoSink<Void> decided, @Nullable Throwable failure) {
            if (failure instanceof CallRejectedException rejected && isOurs(rejected.rejection())) {
                rejection = rejected.rejection();
            } else if (failure != null) {
                decided.error(failure);
                return;
            }
            try {
                caller.resume(() -> {
                    decided.success();
                    return decided;
                });
            } catch (Throwable resumeFailure) {
                decided.error(resumeFailure);
            }
        }

        /** The executor on which a waiter resumes may be a limited one, and reject too. */
        private boolean isOurs(Rejection candidate) {
            return candidate.limiterName().equals(limit.limiter().name());
        }

        private Publisher<?> start() {
            try {
                Object result = limit.proceedOrReject(invocation, rejection);
                return type.toPublisher(type.suspends() ? result : limit.requireAsyncResult(result));
            } catch (Throwable failure) {
                return Mono.error(failure);
            }
        }

        private void succeed() {
            if (rejection == null) {
                admission.join().close();
            }
        }

        void end() {
            ended = true;
            admission.cancel(false);
            if (!admission.isCompletedExceptionally()) {
                admission.join().closeAsFailed();
            }
        }
    }
}
