package io.github.concurrencylimiter.spring.client;

import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.withSettings;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;

/** Notes the method by which each permit of a real limiter is closed. */
final class Outcomes {

    final List<String> closedBy = new CopyOnWriteArrayList<>();

    Limiter of(Limiter limiter) {
        ProxyFactory proxy = new ProxyFactory(Limiter.class, (MethodInterceptor) call -> {
            Object result = call.proceed();
            if (result instanceof CompletableFuture<?> admission) {
                return admission.thenApply(permit -> of((Permit) permit));
            }
            if (result instanceof Limiter view) {
                return of(view);
            }
            return result instanceof Permit permit ? of(permit) : result;
        });
        proxy.setTarget(limiter);
        return (Limiter) proxy.getProxy();
    }

    /** A spy, since only a permit of the limiter's own class can be lent. */
    private Permit of(Permit permit) {
        return mock(
                permit.getClass(),
                withSettings().spiedInstance(permit).stubOnly().defaultAnswer(call -> {
                    String method = call.getMethod().getName();
                    if (method.startsWith("close") && call.getArguments().length == 0) {
                        closedBy.add(method);
                    }
                    return call.callRealMethod();
                }));
    }
}
