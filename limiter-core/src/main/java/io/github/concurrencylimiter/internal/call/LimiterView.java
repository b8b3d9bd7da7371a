package io.github.concurrencylimiter.internal.call;

import static java.util.Objects.requireNonNull;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.internal.call.Admission.Refused;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.gate.Waiter.Patience;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The calls on one gate with one set of options. */
sealed class LimiterView implements Limiter permits GateLimiter {

    private final BlockingCalls blocking;
    private final AsyncCalls async;
    private final ViewRules rules;
    private final CallOptions options;

    /** What its calls inherit, or null if that is whatever their thread has. */
    private final @Nullable Scope within;

    LimiterView(BlockingCalls blocking, AsyncCalls async, ViewRules rules, CallOptions options) {
        this(blocking, async, rules, options, null);
    }

    private LimiterView(
            BlockingCalls blocking, AsyncCalls async, ViewRules rules, CallOptions options, @Nullable Scope within) {
        this.within = within;
        this.blocking = blocking;
        this.async = async;
        this.rules = rules;
        this.options = options;
    }

    @Override
    public final Limiter forKey(Object key) {
        return with(options.withKey(rules.key(key)));
    }

    @Override
    public final Limiter withPriority(Priority priority) {
        return with(options.withPriority(rules.priority(priority)));
    }

    @Override
    public final Limiter withWeight(int weight) {
        return with(options.withWeight(rules.weight(weight)));
    }

    @Override
    public final Limiter withMaxWait(Duration maxWait) {
        return with(options.withMaxWaitNanos(rules.maxWaitNanos(maxWait)));
    }

    @Override
    public final Limiter withOrigin(String origin) {
        return with(options.withOrigin(rules.origin(origin)));
    }

    @Override
    public final Limiter within(CallScope scope) {
        return new LimiterView(blocking, async, rules, options, (Scope) requireNonNull(scope, "scope"));
    }

    private Limiter with(CallOptions changed) {
        return new LimiterView(blocking, async, rules, changed, within);
    }

    public final Gate gate() {
        return async.gate;
    }

    @Override
    public final boolean isHeldByCurrentThread() {
        return ThreadScopes.current().isInside(gate());
    }

    @Override
    public final <T extends @Nullable Object, X extends Throwable> T call(Task<? extends T, X> task) throws X {
        return call(task, rejection -> {
            throw new CallRejectedException(rejection);
        });
    }

    @Override
    public final <T extends @Nullable Object, X extends Throwable> T call(
            Task<? extends T, X> task, Function<? super Rejection, ? extends T> fallback) throws X {
        requireNonNull(task, "task");
        requireNonNull(fallback, "fallback");
        @Nullable Object[] thread = ThreadScopes.state();
        if (within == null && ThreadScopes.isIdle(thread)) {
            return blocking.callAsBase(thread, options, task, fallback);
        }
        Scope scope = scope();
        return blocking.call(inherit(scope), scope, within == null ? scope.withoutLoans() : scope, task, fallback);
    }

    @Override
    public final <X extends Throwable> void run(VoidTask<X> task) throws X {
        run(task, rejection -> {
            throw new CallRejectedException(rejection);
        });
    }

    @Override
    public final <X extends Throwable> void run(VoidTask<X> task, Consumer<? super Rejection> fallback) throws X {
        requireNonNull(task, "task");
        requireNonNull(fallback, "fallback");
        this.<Boolean, X>call(
                () -> {
                    task.run();
                    return true;
                },
                rejection -> {
                    fallback.accept(rejection);
                    return false;
                });
    }

    @Override
    public final <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Supplier<? extends CompletionStage<? extends T>> task) {
        return callAsync(task, rejection -> CompletableFuture.failedFuture(new CallRejectedException(rejection)));
    }

    @Override
    public final <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Supplier<? extends CompletionStage<? extends T>> task,
            Function<? super Rejection, ? extends CompletionStage<? extends T>> fallback) {
        if (task == null || fallback == null) {
            return CompletableFuture.failedFuture(new NullPointerException(task == null ? "task" : "fallback"));
        }
        Scope scope = scope();
        return submit(scope, new AsyncCall.OfTask<T>(scope, task, fallback));
    }

    @Override
    public final Permit acquire() {
        Admission admission = admit(Patience.WAITS);
        if (admission instanceof CallPermit permit) {
            return permit;
        }
        throw new CallRejectedException(((Refused) admission).rejection());
    }

    @Override
    public final Optional<Permit> tryAcquire() {
        return admit(Patience.NEVER_WAITS) instanceof CallPermit permit ? Optional.of(permit) : Optional.empty();
    }

    @Override
    public final CompletableFuture<Permit> acquireAsync() {
        return submit(scopeOfPermit(), AsyncCall.ACQUIRE);
    }

    private Admission admit(Patience patience) {
        Scope scope = scopeOfPermit();
        return blocking.admit(inherit(scope), patience, scope, false);
    }

    private <T extends @Nullable Object> CompletableFuture<T> submit(Scope scope, AsyncCall<T> call) {
        CallOptions inherited;
        try {
            inherited = inherit(scope);
        } catch (RuntimeException failure) {
            // The tenant's hashCode threw.
            return CompletableFuture.failedFuture(failure);
        }
        return async.submit(inherited, scope, call);
    }

    private Scope scope() {
        return within != null ? within : ThreadScopes.current();
    }

    /** A permit borrows only when it is told from whom. */
    private Scope scopeOfPermit() {
        return within != null ? within : Scope.EMPTY.with(ThreadScopes.context());
    }

    private CallOptions inherit(Scope scope) {
        return rules.inherit(options, scope.context());
    }

    @Override
    public final String toString() {
        return "Limiter '" + async.gate.name() + "': " + async.gate.stats();
    }
}
