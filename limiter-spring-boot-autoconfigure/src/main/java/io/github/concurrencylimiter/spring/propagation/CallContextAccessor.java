package io.github.concurrencylimiter.spring.propagation;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallScope;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

/**
 * Carries the {@link CallContext}, and never a permit. Micrometer finds it as a service, and follows each {@code setValue}
 * with one {@code restore} on the same thread.
 */
public final class CallContextAccessor implements ThreadLocalAccessor<CallContext> {

    private record Entered(CallScope.Entry entry, @Nullable Entered before) {}

    private static final ThreadLocal<@Nullable Entered> LATEST = new ThreadLocal<>();

    @Override
    public Object key() {
        return CallContext.class;
    }

    @Override
    public @Nullable CallContext getValue() {
        CallContext context = CallContext.current();
        return context.equals(CallContext.empty()) ? null : context;
    }

    @Override
    public void setValue(CallContext context) {
        LATEST.set(new Entered(CallScope.empty().with(context).enter(), LATEST.get()));
    }

    @Override
    public void setValue() {
        setValue(CallContext.empty());
    }

    @Override
    public void restore(CallContext previous) {
        restore();
    }

    @Override
    public void restore() {
        Entered latest = LATEST.get();
        if (latest != null) {
            LATEST.set(latest.before());
            latest.entry().close();
        }
    }
}
