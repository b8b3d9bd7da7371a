package io.github.concurrencylimiter.spring.method.fallback;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.method.declaration.Declaration;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ReflectionUtils;

/** A fallback method, and what to pass it. */
public final class Fallback {

    private final Method method;
    private final int copiedArguments;
    private final @Nullable Class<?> causeType;
    private final int argumentCount;
    private final boolean suspends;
    private final boolean bypassesProxies;
    private final @Nullable FallbackAdvice advice;
    private final @Nullable UnaryOperator<@Nullable Object[]> convertArguments;
    private final @Nullable UnaryOperator<@Nullable Object> convertResult;

    private Fallback(FallbackMatch match) {
        method = match.method();
        copiedArguments = match.copied();
        causeType = match.cause();
        suspends = KotlinDetector.isSuspendingFunction(method);
        argumentCount = match.argumentCount() + (suspends ? 1 : 0);
        bypassesProxies = Modifier.isPrivate(method.getModifiers()) || Modifier.isFinal(method.getModifiers());
        advice = FallbackAdvice.of(match);
        convertArguments = FallbackConversions.ofArguments(match);
        convertResult = FallbackConversions.ofResult(match);
        ReflectionUtils.makeAccessible(method);
    }

    /** Finds and checks the fallback that a declaration names. Null if it names none. */
    public static @Nullable Fallback of(Declaration declaration) {
        if (declaration.fallback().isEmpty()) {
            return null;
        }
        FallbackMatch match = new FallbackSearch(declaration).find();
        new FallbackChecks(match).run();
        return new Fallback(match);
    }

    public Method method() {
        return method;
    }

    /** Refuses annotations of the fallback's own, if a proxy of this class could not apply them. */
    public void checkReachedBy(Class<?> proxy, StartupMistakes mistakes) {
        if (advice != null) {
            advice.checkReachedBy(proxy, mistakes);
        }
    }

    public @Nullable Object invoke(MethodInvocation invocation, Rejection rejection) throws Throwable {
        @Nullable Object[] arguments = arguments(invocation.getArguments(), rejection);
        if (advice != null) {
            Object proxy = ((ProxyMethodInvocation) invocation).getProxy();
            Method onProxy = advice.methodOn(proxy.getClass());
            if (onProxy != null) {
                return invoke(onProxy, proxy, arguments);
            }
        }
        return invoke(method, receiver(invocation.getThis()), arguments);
    }

    private @Nullable Object invoke(Method method, @Nullable Object receiver, @Nullable Object[] arguments)
            throws Throwable {
        if (suspends) {
            return AopUtils.invokeJoinpointUsingReflection(receiver, method, arguments);
        }
        try {
            // Not through AopUtils, which examines the method anew on every call.
            Object result = method.invoke(receiver, arguments);
            return convertResult == null ? result : convertResult.apply(result);
        } catch (InvocationTargetException thrown) {
            throw thrown.getTargetException();
        }
    }

    private @Nullable Object[] arguments(@Nullable Object[] given, Rejection rejection) {
        @Nullable Object[] arguments = new Object[argumentCount];
        // For so few, a loop is quicker than System.arraycopy.
        for (int index = 0; index < copiedArguments; index++) {
            arguments[index] = given[index];
        }
        if (causeType != null) {
            arguments[copiedArguments] =
                    causeType == Rejection.class ? rejection : new CallRejectedException(rejection);
        }
        if (suspends) {
            arguments[argumentCount - 1] = given[given.length - 1];
        }
        return convertArguments == null ? arguments : convertArguments.apply(arguments);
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
