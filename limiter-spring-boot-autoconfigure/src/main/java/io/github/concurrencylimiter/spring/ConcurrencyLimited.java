package io.github.concurrencylimiter.spring;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Makes calls to a bean's method go through a named limiter.
 *
 * <pre>
 * &#64;ConcurrencyLimited(name = "orders", fallbackMethod = "later")
 * public Receipt place(Order order) { ... }
 *
 * private Receipt later(Order order, Rejection rejection) { ... }
 * </pre>
 *
 * <p>On a class or an interface it applies to the public methods, less those of {@code Object} and the fallbacks. It
 * is inherited, and works as a meta-annotation. The nearest one wins, and one on a method is nearer than one on a type.
 *
 * <p>A method that returns a {@code CompletionStage} or a reactive type, and a Kotlin {@code suspend} function, holds
 * the permit until its work ends and waits without a thread. Its rejection arrives through its result.
 *
 * <p>A bean's call to itself goes round the proxy and is not limited, so it stops the start, as any
 * mistake in this annotation does.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface ConcurrencyLimited {

    /** The same as {@link #name}. */
    @AliasFor("name")
    String value() default "";

    /**
     * The limiter: an entry of {@code concurrency-limiter.instances}, or the name of a limiter that is a bean. Required.
     * Placeholders such as <code>${orders.limiter}</code> are resolved.
     */
    @AliasFor("value")
    String name() default "";

    /**
     * The method that answers a rejected call. Without one, a rejection is a {@link CallRejectedException}.
     *
     * <p>It is a method of the same bean, of any visibility, that returns what the limited method does and declares no
     * other checked exception. The first of these parameter lists that exists is used:
     *
     * <ol>
     *   <li>those of the limited method, and then the cause;
     *   <li>those of the limited method;
     *   <li>the cause alone;
     *   <li>none.
     * </ol>
     *
     * <p>The cause is a {@link Rejection}, or else a {@link CallRejectedException} or a supertype of it, which costs a
     * stack trace. The fallback never runs for the method's own exceptions. If it has annotations of its own, it is
     * called through the bean's proxy, so that they apply.
     */
    String fallbackMethod() default "";

    /**
     * A SpEL expression over the method's parameters, such as {@code #tenant}, {@code #order.customerId} or {@code #p0}.
     * The call then also counts against that key's share, or takes turns with other keys. So the limiter needs {@code
     * max-concurrent-per-key} or {@code queue-order: round-robin}. Calls whose key is null share one.
     */
    String key() default "";

    /**
     * Waiting calls are served by priority, and a full queue gives up its lowest first. A limiter with {@code
     * queue-order: unfair} allows only {@code NORMAL}.
     */
    Priority priority() default Priority.NORMAL;

    /**
     * How many permits a call takes, by default one: a whole number, a placeholder, or a SpEL expression over the method's
     * parameters, such as {@code #ids.size()}.
     *
     * <p>A call whose weight is 0 or null takes one permit. With a negative weight or a fraction it fails with an {@link
     * IllegalArgumentException}, takes no permit, and does not reach the fallback.
     */
    String weight() default "";

    /**
     * The longest wait for a permit, such as {@code 200ms}, or a placeholder. A bare number is in milliseconds, and with
     * {@code 0} a call never waits. The limiter's {@code queue-timeout} applies too, so this can only shorten the wait.
     */
    String maxWait() default "";
}
