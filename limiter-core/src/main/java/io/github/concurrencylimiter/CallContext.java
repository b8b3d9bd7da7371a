package io.github.concurrencylimiter;

import static java.util.Objects.requireNonNull;

import io.github.concurrencylimiter.Limiter.Task;
import io.github.concurrencylimiter.Limiter.VoidTask;
import io.github.concurrencylimiter.internal.call.ThreadScopes;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Whose request this is, how much it matters and how long its caller will wait. Every limited call that is made in a
 * context inherits it.
 *
 * <pre>{@code
 * CallContext.current()
 *         .withPriority(Priority.HIGH)
 *         .withTenant("acme")
 *         .withTimeout(Duration.ofSeconds(2))
 *         .call(() -> orders.place(basket));
 * }</pre>
 *
 * <p>A call's own priority and key win over the context's. What a limiter cannot honour, such as a priority under {@link
 * QueueOrder#UNFAIR}, it passes over. A context holds no permit, so it may be handed to any thread.
 *
 * <p>Immutable.
 */
public final class CallContext {

    private static final CallContext EMPTY = new CallContext(Priority.NORMAL, null, null);

    /** Over 70 years. Two deadlines that lie further apart could not be compared by their difference. */
    private static final long LONGEST_TIMEOUT_NANOS = Long.MAX_VALUE / 4;

    private final Priority priority;
    private final @Nullable Object tenant;

    /** A value of {@link System#nanoTime}. */
    private final @Nullable Long deadline;

    private CallContext(Priority priority, @Nullable Object tenant, @Nullable Long deadline) {
        this.priority = priority;
        this.tenant = tenant;
        this.deadline = deadline;
    }

    /** The context of the code that runs on this thread, which is {@linkplain #empty empty} if none was set. */
    public static CallContext current() {
        return ThreadScopes.context();
    }

    /** The context with the priority {@code NORMAL}, no tenant and no deadline. */
    public static CallContext empty() {
        return EMPTY;
    }

    /** This context, with the priority of every call that has none of its own. */
    public CallContext withPriority(Priority priority) {
        return priority == this.priority
                ? this
                : new CallContext(requireNonNull(priority, "priority"), tenant, deadline);
    }

    /** This context, with the {@linkplain Limiter#forKey key} of every call that has none, on a limiter that takes keys. */
    public CallContext withTenant(Object tenant) {
        return new CallContext(priority, requireNonNull(tenant, "tenant"), deadline);
    }

    /**
     * This context, with a deadline this long from now, unless it has an earlier one. No call waits past the deadline. One
     * that can run at once still runs, and no running call is stopped.
     */
    public CallContext withTimeout(Duration timeout) {
        long nanos = TimeUnit.NANOSECONDS.convert(requireNonNull(timeout, "timeout"));
        long due = System.nanoTime() + Math.max(0, Math.min(nanos, LONGEST_TIMEOUT_NANOS));
        return deadline != null && deadline - due <= 0 ? this : new CallContext(priority, tenant, due);
    }

    /** This context with no deadline, for work that outlives its request. */
    public CallContext withoutDeadline() {
        return new CallContext(priority, tenant, null);
    }

    /** The priority, which is {@code NORMAL} if none was set. */
    public Priority priority() {
        return priority;
    }

    /** Whom the request is for. */
    public Optional<Object> tenant() {
        return Optional.ofNullable(tenant);
    }

    /** The time until the deadline, if there is one. It is never negative. */
    public Optional<Duration> timeLeft() {
        return deadline == null
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(Math.max(0, deadline - System.nanoTime())));
    }

    /**
     * Runs the task on this thread in this context, and returns its result.
     *
     * @throws X whatever the task throws, unwrapped
     */
    @SuppressWarnings("try") // The entry is only there to be closed.
    public <T extends @Nullable Object, X extends Throwable> T call(Task<? extends T, X> task) throws X {
        requireNonNull(task, "task");
        try (CallScope.Entry entry = CallScope.empty().with(this).enter()) {
            return task.call();
        }
    }

    /**
     * Runs the task on this thread in this context.
     *
     * @throws X whatever the task throws, unwrapped
     */
    public <X extends Throwable> void run(VoidTask<X> task) throws X {
        requireNonNull(task, "task");
        this.<Boolean, X>call(() -> {
            task.run();
            return true;
        });
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CallContext context
                && priority == context.priority
                && Objects.equals(tenant, context.tenant)
                && Objects.equals(deadline, context.deadline);
    }

    @Override
    public int hashCode() {
        return Objects.hash(priority, tenant, deadline);
    }

    /** Does not show the tenant, which may be a secret. */
    @Override
    public String toString() {
        return "CallContext[" + priority + (tenant == null ? "" : ", with a tenant")
                + timeLeft().map(left -> ", " + left.toMillis() + " ms left").orElse("") + "]";
    }
}
