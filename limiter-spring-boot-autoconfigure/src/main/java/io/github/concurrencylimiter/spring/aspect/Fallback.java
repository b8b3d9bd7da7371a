package io.github.concurrencylimiter.spring.aspect;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Rejection;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ReflectionUtils;

/** A fallback method, and what to pass it. */
final class Fallback {

    private final Method method;
    private final int copiedArguments;
    private final @Nullable Class<?> causeType;
    private final boolean suspends;
    private final boolean bypassesProxies;

    /** It takes so many of the call's arguments, and then the cause if that has a type. */
    Fallback(Method method, int copiedArguments, @Nullable Class<?> causeType) {
        ReflectionUtils.makeAccessible(method);
        this.method = method;
        this.copiedArguments = copiedArguments;
        this.causeType = causeType;
        this.suspends = KotlinDetector.isSuspendingFunction(method);
        this.bypassesProxies = Modifier.isPrivate(method.getModifiers()) || Modifier.isFinal(method.getModifiers());
    }

    Method method() {
        return method;
    }

    @Nullable
    Object invoke(MethodInvocation invocation, Rejection rejection) throws Throwable {
        @Nullable Object[] given = invocation.getArguments();
        @Nullable Object[] arguments = new Object[method.getParameterCount()];
        System.arraycopy(given, 0, arguments, 0, copiedArguments);
        if (causeType != null) {
            arguments[copiedArguments] =
                    causeType == Rejection.class ? rejection : new CallRejectedException(rejection);
        }
        Object receiver = receiver(invocation.getThis());
        if (suspends) {
            arguments[arguments.length - 1] = given[given.length - 1];
            return AopUtils.invokeJoinpointUsingReflection(receiver, method, arguments);
        }
        try {
            // Not through AopUtils, which examines the method anew on every call.
            return method.invoke(receiver, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getTargetException();
        }
    }

    /** The target may itself be a class proxy, whose own fields are empty. */
    private @Nullable Object receiver(@Nullable Object target) {
        if (!bypassesProxies || target == null || !AopUtils.isCglibProxy(target)) {
            return target;
        }
        Object inner = AopProxyUtils.getSingletonTarget(target);
        return inner == null ? target : receiver(inner);
    }
}
