package io.github.concurrencylimiter.spring.method;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.core.Ordered;

/**
 * Puts the advice of a bean with a cached and limited method in this order: fallback, cache, limit, transaction. Spring
 * gives caching and transactions one order value, so no value of ours could come between them.
 */
public final class CacheOrder implements SmartInstantiationAwareBeanPostProcessor, Ordered {

    @SuppressWarnings("serial")
    private static final class AroundCache extends DefaultPointcutAdvisor {
        AroundCache(PointcutAdvisor cache, LimitAdvisor limit) {
            super(
                    new ComposablePointcut(cache.getPointcut()).intersection(limit.getPointcut()),
                    limit.interceptor().aroundCache());
        }
    }

    private final boolean mayMoveCache;

    /** @param mayMoveCache false if the user has said where the limit stands */
    CacheOrder(boolean mayMoveCache) {
        this.mayMoveCache = mayMoveCache;
    }

    /** A bean in a circle of references gets its proxy early. */
    @Override
    public Object getEarlyBeanReference(Object bean, String beanName) {
        return postProcessAfterInitialization(bean, beanName);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (bean instanceof Advised proxy
                && advisorsOf(proxy, AroundCache.class).isEmpty()) {
            advisorsOf(proxy, BeanFactoryCacheOperationSourceAdvisor.class).forEach(cache -> arrange(proxy, cache));
        }
        return bean;
    }

    private void arrange(Advised proxy, PointcutAdvisor cache) {
        List<LimitAdvisor> limits = advisorsOf(proxy, LimitAdvisor.class);
        Class<?> beanClass = AopUtils.getTargetClass(proxy);
        List<AroundCache> around = limits.stream()
                .map(limit -> new AroundCache(cache, limit))
                .filter(advisor -> AopUtils.canApply(advisor, beanClass))
                .toList();
        if (around.isEmpty()) {
            return;
        }
        int limitAt = proxy.indexOf(limits.get(0));
        if (limitAt < proxy.indexOf(cache)) {
            if (!mayMoveCache) {
                return;
            }
            proxy.removeAdvisor(cache);
            proxy.addAdvisor(limitAt, cache);
        }
        around.forEach(advisor -> proxy.addAdvisor(proxy.indexOf(cache), advisor));
    }

    private static <A extends Advisor> List<A> advisorsOf(Advised proxy, Class<A> type) {
        return Stream.of(proxy.getAdvisors())
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    /** After the post-processor that makes the proxies. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}
