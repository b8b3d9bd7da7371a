package io.github.concurrencylimiter.spring.method;

import org.springframework.aop.PointcutAdvisor;
import org.springframework.core.Ordered;

/** An advisor that limits the methods of its pointcut. */
interface LimitAdvisor extends PointcutAdvisor, Ordered {

    LimiterInterceptor interceptor();
}
