package io.github.concurrencylimiter.spring.method;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.method.invocation.LimitedCall;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Hands a call to what was resolved for its method. */
final class LimiterInterceptor implements MethodInterceptor {

    /** An inherited method is resolved for each class of bean, as each may have its own fallback. */
    private record Key(Method method, Class<?> beanClass) {}

    /** @param constantView null if a call's arguments choose the view */
    private record Link(
            Method method,
            Class<?> beanClass,
            LimitedCall call,
            ResolvedMethod resolved,
            @Nullable Limiter constantView) {}

    /** A power of two, and large enough that few of an application's limited methods share a slot. */
    private static final int SLOTS = 1024;

    private final Map<Key, Link> links = new ConcurrentHashMap<>();

    /**
     * A shortcut to links, by the identity of the proxy's own Method objects, which is quicker than their hash codes. The first
     * link to want a slot keeps it. Links are immutable, so a racy read is safe.
     */
    private final @Nullable Link[] slots = new Link[SLOTS];

    private final BiFunction<Method, Class<?>, ResolvedMethod> resolver;

    LimiterInterceptor(BiFunction<Method, Class<?>, ResolvedMethod> resolver) {
        this.resolver = resolver;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Link link = linkFor(invocation);
        Limiter view = link.constantView();
        if (view == null) {
            try {
                view = link.resolved().view().forCall(invocation);
            } catch (RuntimeException failure) {
                return link.call().fail(failure);
            }
        }
        return link.call().invoke(view, invocation);
    }

    /** The advice that stands outside a method's cache, while this stands inside it. */
    MethodInterceptor aroundCache() {
        return invocation -> linkFor(invocation).resolved().aroundCache().invoke(invocation);
    }

    @SuppressWarnings("ReferenceEquality") // An equal Method only misses the shortcut.
    private Link linkFor(MethodInvocation invocation) {
        Method method = invocation.getMethod();
        Object target = invocation.getThis();
        Class<?> beanClass = target == null ? method.getDeclaringClass() : target.getClass();
        int slot = System.identityHashCode(method) & (SLOTS - 1);
        Link first = slots[slot];
        if (first != null && first.method() == method && first.beanClass() == beanClass) {
            return first;
        }
        Link link = lookUp(new Key(method, beanClass));
        if (first == null && link.method() == method) {
            slots[slot] = link;
        }
        return link;
    }

    private Link lookUp(Key key) {
        // Not computeIfAbsent: resolving may create beans that make limited calls.
        Link link = links.get(key);
        if (link == null) {
            ResolvedMethod resolved = resolver.apply(key.method(), key.beanClass());
            link = new Link(
                    key.method(),
                    key.beanClass(),
                    resolved.call(),
                    resolved,
                    resolved.view().constant());
            links.put(key, link);
        }
        return link;
    }
}
