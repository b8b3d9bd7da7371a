package io.github.concurrencylimiter.spring.method.coroutine;

import io.github.concurrencylimiter.CallScope;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.jvm.internal.CoroutineStackFrame;
import org.jspecify.annotations.Nullable;

/**
 * A continuation that shows another context to the function that it is given to.
 *
 * @param resumeIn the scope of the code that it resumes, if that differs from the function's
 */
public record InContext(
        Continuation<Object> caller,
        CoroutineContext context,
        @Nullable CallScope resumeIn) implements Continuation<Object>, CoroutineStackFrame {

    @Override
    public CoroutineContext getContext() {
        return context;
    }

    @Override
    public void resumeWith(Object result) {
        try (CallScope.Entry entry = resumeIn == null ? null : resumeIn.enter()) {
            caller.resumeWith(result);
        }
    }

    /** Kotlin follows these frames to restore a thread's state. */
    @Override
    public @Nullable CoroutineStackFrame getCallerFrame() {
        return caller instanceof CoroutineStackFrame frame ? frame : null;
    }

    @Override
    public @Nullable StackTraceElement getStackTraceElement() {
        return null;
    }
}
