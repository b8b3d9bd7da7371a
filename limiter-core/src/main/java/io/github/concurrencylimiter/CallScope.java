package io.github.concurrencylimiter;

import io.github.concurrencylimiter.internal.call.Scope;
import io.github.concurrencylimiter.internal.call.ThreadScopes;

/**
 * What a call inherits from the code around it: a {@link CallContext}, and the permits that this code holds, which the
 * call may borrow.
 *
 * <p>{@code call}, {@code run} and {@code callAsync} keep the scope themselves. This type is for an integration that holds
 * a {@link Permit}, such as a filter or an interceptor:
 *
 * <pre>{@code
 * CallScope scope = CallScope.current();
 * try (Permit permit = limiter.within(scope).acquire();
 *         CallScope.Entry entry = scope.inside(permit).enter()) {
 *     chain.proceed();
 * }
 * }</pre>
 *
 * <p>Give a scope only to work that its permits' holders wait for. Other work takes the {@link #context} alone.
 *
 * <p>Immutable. Not for implementing: methods may be added.
 */
public interface CallScope {

    /** The scope of the code that runs on this thread. */
    static CallScope current() {
        return ThreadScopes.current();
    }

    /** The scope with an empty context and no permit. */
    static CallScope empty() {
        return Scope.EMPTY;
    }

    /**
     * Lets calls on this thread borrow the permit, until the permit or the result is closed. It is for a permit that no
     * block of code encloses, such as an open connection's. The thread's context stays as it is.
     */
    static Entry lend(Permit permit) {
        return ThreadScopes.lend(permit);
    }

    /**
     * Begins a task on a thread that will run others afterwards. Closing the result, on this thread, ends whatever the
     * task has {@linkplain #lend lent}, so that the next task cannot borrow a permit that this one left open.
     */
    static Entry beginTask() {
        return ThreadScopes.beginTask();
    }

    /** The context. */
    CallContext context();

    /** This scope's permits, with that context. */
    CallScope with(CallContext context);

    /**
     * The scope of the work that holds this permit. Its calls may borrow the permit, and inherit the {@linkplain
     * Limiter#withPriority priority} with which it was taken.
     */
    CallScope inside(Permit permit);

    /** The permits of both scopes, with the context of the inner one. */
    CallScope plus(CallScope inner);

    /** Gives this thread the context, and adds the permits to those that it has, until the result is closed. */
    Entry enter();

    /**
     * Keeps the innermost call on this limiter from ending until the result is closed, for work that goes on after the
     * call has returned. Its permit can still be borrowed.
     *
     * @throws IllegalStateException if this scope is inside no call on that limiter
     */
    Entry retain(Limiter limiter);

    /** What must be undone. Any thread may close it, in any order. Closing it again does nothing. */
    interface Entry extends AutoCloseable {
        /** Undoes it. */
        @Override
        void close();
    }
}
