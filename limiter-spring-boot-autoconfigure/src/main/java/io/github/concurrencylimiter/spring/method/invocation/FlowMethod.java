package io.github.concurrencylimiter.spring.method.invocation;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.method.coroutine.InContext;
import io.github.concurrencylimiter.spring.method.coroutine.ScopeElement;
import io.github.concurrencylimiter.spring.method.propagation.Caller;
import io.github.concurrencylimiter.spring.reactive.ReactivePermit;
import io.github.concurrencylimiter.spring.reactive.ReactorScopes;
import java.util.concurrent.CancellationException;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowCollector;
import kotlinx.coroutines.flow.FlowKt;
import kotlinx.coroutines.reactor.MonoKt;
import kotlinx.coroutines.reactor.ReactorContext;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import reactor.util.context.Context;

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
                        new ReactivePermit(limiter, ScopeElement.reactorContextOf(continuation.getContext())),
                        invocation)
                .collect(collector, continuation);
    }

    @Override
    public Flow<Object> fail(RuntimeException failure) {
        return (collector, continuation) -> {
            throw failure;
        };
    }

    private Flow<Object> holding(ReactivePermit permit, MethodInvocation invocation) {
        CallScope collectors = CallScope.empty().with(CallContext.current());
        Flow<Object> work =
                (collector, continuation) -> collectInScope(permit, invocation, collector, continuation, collectors);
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

    /**
     * Collects in the call's scope, and emits in the collector's. It does what {@code flowOn} would, which in
     * kotlinx.coroutines 1.11 leaves the scope on a thread.
     */
    private @Nullable Object collectInScope(
            ReactivePermit permit,
            MethodInvocation invocation,
            FlowCollector<? super Object> collector,
            Continuation<?> collecting,
            CallScope collectors) {
        CallScope scope = permit.scope();
        CoroutineContext outside = collecting.getContext();
        Context reactor = ReactorScopes.put(Context.of(ScopeElement.reactorContextOf(outside)), scope);
        CoroutineContext inside = outside.plus(new ReactorContext(reactor)).plus(ScopeElement.INSTANCE);
        FlowCollector<Object> serving = (value, emitting) -> {
            permit.setServed(true);
            try (CallScope.Entry entry = collectors.enter()) {
                return collector.emit(value, new InContext(anyResult(emitting), outside, scope));
            }
        };
        ScopeElement.Entered entered = ScopeElement.INSTANCE.updateThreadContext(inside);
        try {
            return start(permit, invocation).collect(serving, new InContext(anyResult(collecting), inside, collectors));
        } finally {
            ScopeElement.INSTANCE.restoreThreadContext(inside, entered);
        }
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

    @SuppressWarnings("unchecked") // Kotlin ignores the result of a function that returns Unit.
    private static Continuation<Object> anyResult(Continuation<?> continuation) {
        return (Continuation<Object>) continuation;
    }

    @SuppressWarnings("unchecked") // Kotlin has no checked exceptions.
    private static <X extends Throwable> RuntimeException unchecked(Throwable failure) throws X {
        throw (X) failure;
    }
}
