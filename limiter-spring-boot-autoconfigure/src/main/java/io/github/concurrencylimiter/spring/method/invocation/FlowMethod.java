package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.method.propagation.Caller;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import java.util.concurrent.CancellationException;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowCollector;
import kotlinx.coroutines.flow.FlowKt;
import kotlinx.coroutines.reactor.MonoKt;
import kotlinx.coroutines.reactor.ReactorContext;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.core.task.TaskDecorator;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * A function that returns a Kotlin {@code Flow}. The flow is collected in its collector's own coroutine: a detour through
 * a publisher would lose the collector's context, read ahead, and not wait for a cancelled flow to end.
 *
 * <p>Each lambda here is a suspending function to Kotlin. It may suspend only in its last call, whose result it returns.
 */
record FlowMethod(Limit limit, TaskDecorator propagation) implements LimitedCall {

    @Override
    public Flow<Object> invoke(Limiter limiter, MethodInvocation invocation) {
        return (collector, continuation) -> holding(
                        new ReactivePermit(limiter, reactorContextOf(continuation)), invocation)
                .collect(collector, continuation);
    }

    @Override
    public Flow<Object> fail(RuntimeException failure) {
        return (collector, continuation) -> {
            throw failure;
        };
    }

    private Flow<Object> holding(ReactivePermit permit, MethodInvocation invocation) {
        Flow<Object> work = (collector, continuation) ->
                start(permit, invocation).collect(serving(collector, permit), continuation);
        Flow<Object> afterTheWait = FlowKt.onStart(
                work,
                (collector, continuation) ->
                        MonoKt.awaitSingleOrNull(permit.decided(new Caller(propagation)), anyResult(continuation)));
        return FlowKt.onCompletion(afterTheWait, (collector, failure, continuation) -> {
            // A collector that stops early, as first() does, cancels the flow. It was served if it had a value.
            if (!(failure instanceof CancellationException)) {
                permit.setServed(failure == null);
            }
            permit.release();
            return Unit.INSTANCE;
        });
    }

    private static FlowCollector<Object> serving(FlowCollector<? super Object> collector, ReactivePermit permit) {
        return (value, continuation) -> {
            permit.setServed(true);
            return collector.emit(value, continuation);
        };
    }

    @SuppressWarnings("unchecked") // Its values are only passed on.
    private Flow<Object> start(ReactivePermit permit, MethodInvocation invocation) {
        try {
            Object flow = limit.proceedOrReject(invocation, limit.rejectionIn(permit.refusal()));
            return (Flow<Object>) limit.requireAsyncResult(flow);
        } catch (Throwable failure) {
            throw FlowMethod.<RuntimeException>unchecked(failure);
        }
    }

    private static ContextView reactorContextOf(Continuation<?> continuation) {
        ReactorContext element = continuation.getContext().get(ReactorContext.Key);
        return element == null ? Context.empty() : element.getContext();
    }

    @SuppressWarnings("unchecked") // Kotlin ignores the result of a function that returns Unit.
    private static Continuation<Object> anyResult(Continuation<?> continuation) {
        return (Continuation<Object>) continuation;
    }

    @SuppressWarnings("unchecked") // Kotlin has no checked exceptions.
    private static <X extends Throwable> RuntimeException unchecked(Throwable failure) throws X {
        throw (X) failure;
    }
}
