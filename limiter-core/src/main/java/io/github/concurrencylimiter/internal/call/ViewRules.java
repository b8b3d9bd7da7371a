package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.internal.gate.CallOptions;
import io.github.concurrencylimiter.internal.gate.Key;
import io.github.concurrencylimiter.internal.support.SettingChecks;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/**
 * Which options a limiter can honour. They are checked when a view is made, so that no call has to.
 *
 * @param takesKeys whether it has a share per key, or lets keys take turns
 * @param keyForm gives the form in which keys are compared
 */
public record ViewRules(SettingChecks checks, QueueOrder order, boolean takesKeys, UnaryOperator<Object> keyForm) {

    /** An origin is kept for every holder, and shown in the log. */
    private static final int LONGEST_ORIGIN = 200;

    /** Gives a call what it takes from its context, leaving out what this limiter cannot honour. */
    @SuppressWarnings("ReferenceEquality") // An equal context only misses the shortcut.
    CallOptions inherit(CallOptions own, CallContext context) {
        return context == CallContext.empty()
                ? own
                : withDeadline(withTenant(withPriority(own, context), context), context);
    }

    private CallOptions withPriority(CallOptions call, CallContext context) {
        return call.hasOwnPriority() || order == QueueOrder.UNFAIR ? call : call.inheriting(context.priority());
    }

    private CallOptions withTenant(CallOptions call, CallContext context) {
        Object tenant = context.tenant().orElse(null);
        if (tenant == null || call.hasKey() || !takesKeys) {
            return call;
        }
        try {
            return call.withKey(key(tenant));
        } catch (IllegalArgumentException notForThisStore) {
            return call;
        }
    }

    private static CallOptions withDeadline(CallOptions call, CallContext context) {
        Duration left = context.timeLeft().orElse(null);
        return left == null ? call : call.withMaxWaitNanos(Math.min(call.maxWaitNanos(), left.toNanos()));
    }

    Key key(Object key) {
        if (!takesKeys) {
            throw checks.unsupported("has no share per key. Set maxConcurrentPerKey to use keys, or let them take"
                    + " turns with the queue order ROUND_ROBIN.");
        }
        return new Key(checks.present("key", key), keyForm.apply(key));
    }

    Priority priority(Priority priority) {
        if (checks.present("priority", priority) != Priority.NORMAL && order == QueueOrder.UNFAIR) {
            throw checks.unsupported("has the queue order UNFAIR, in which any call may overtake, so it cannot honour"
                    + " the priority " + priority + ". Choose another queue order.");
        }
        return priority;
    }

    int weight(int weight) {
        return checks.atLeast(1, "weight", weight);
    }

    long maxWaitNanos(Duration maxWait) {
        return Math.max(0, TimeUnit.NANOSECONDS.convert(checks.present("maxWait", maxWait)));
    }

    String origin(String origin) {
        return checks.present("origin", origin).substring(0, Math.min(origin.length(), LONGEST_ORIGIN));
    }
}
