package io.github.concurrencylimiter.spring.method.coroutine;

import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.spring.reactive.ReactorScopes;
import java.util.Objects;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.ThreadContextElement;
import kotlinx.coroutines.reactor.ReactorContext;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Gives each thread on which a coroutine runs the scope that its Reactor context holds. So after a suspension a blocking
 * call can still borrow the permit, and still has the context.
 */
public final class ScopeElement extends AbstractCoroutineContextElement
        implements ThreadContextElement<ScopeElement.Entered> {

    public static final ScopeElement INSTANCE = new ScopeElement();

    /** One entry into a scope, and the one before it on its thread. */
    public record Entered(CallScope.Entry entry, @Nullable Entered outer) {}

    private static final ThreadLocal<@Nullable Entered> INNERMOST = new ThreadLocal<>();

    private ScopeElement() {
        super(new CoroutineContext.Key<ScopeElement>() {});
    }

    public static ContextView reactorContextOf(CoroutineContext context) {
        ReactorContext element = context.get(ReactorContext.Key);
        return element == null ? Context.empty() : element.getContext();
    }

    /** A copy of a suspending call, whose coroutine will have this element. */
    public static MethodInvocation addTo(MethodInvocation invocation) {
        return addTo(invocation, INSTANCE);
    }

    /** A copy of a suspending call, whose coroutine will have these elements. */
    public static MethodInvocation addTo(MethodInvocation invocation, CoroutineContext elements) {
        @Nullable Object[] arguments = invocation.getArguments().clone();
        int last = arguments.length - 1;
        @SuppressWarnings("unchecked") // Its result is only passed on.
        Continuation<Object> caller = (Continuation<Object>) Objects.requireNonNull(arguments[last]);
        arguments[last] = new InContext(caller, caller.getContext().plus(elements), null);
        return ((ProxyMethodInvocation) invocation).invocableClone(arguments);
    }

    @Override
    public Entered updateThreadContext(CoroutineContext context) {
        Entered entered =
                new Entered(ReactorScopes.of(reactorContextOf(context)).enter(), INNERMOST.get());
        INNERMOST.set(entered);
        return entered;
    }

    /**
     * Also leaves what this thread has entered since. In kotlinx.coroutines 1.11 a {@code flowOn} that suspends does not
     * restore its thread, and makes up for that later, on any thread.
     */
    @Override
    @SuppressWarnings("ReferenceEquality") // It looks for that very entry.
    public void restoreThreadContext(CoroutineContext context, Entered entered) {
        Entered found = INNERMOST.get();
        while (found != null && found != entered) {
            found = found.outer();
        }
        if (found != null) {
            for (Entered inner = INNERMOST.get(); inner != null && inner != entered; inner = inner.outer()) {
                inner.entry().close();
            }
            INNERMOST.set(entered.outer());
        }
        entered.entry().close();
    }
}
