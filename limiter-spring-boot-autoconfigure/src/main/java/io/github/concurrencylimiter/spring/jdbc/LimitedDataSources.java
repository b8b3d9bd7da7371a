package io.github.concurrencylimiter.spring.jdbc;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.DataSourceLimit;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;

/**
 * Puts a proxy of the same class around each bean that {@code data-sources} names. It comes before other post-processors,
 * so that a wrapper which fetches connections lazily is outside the limit.
 *
 * <p>The limits begin once all singletons exist. So no migration is rejected, and a limiter may itself need the database.
 */
public final class LimitedDataSources implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {

    private final ConfigurableListableBeanFactory beans;
    private final Map<String, ConnectionLimit> limitsByBean = new ConcurrentHashMap<>();
    private final Set<String> proxied = ConcurrentHashMap.newKeySet();

    public LimitedDataSources(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (TaskPools.isPool(bean) && !entries().isEmpty()) {
            TaskPools.separateTasksOf(bean);
        }
        if (!(bean instanceof DataSource)
                || entries().stream().noneMatch(entry -> beanOf(entry).equals(name))) {
            return bean;
        }
        ProxyFactory factory = proxyFactoryFor(bean.getClass(), limitOf(name));
        factory.setTarget(bean);
        Object proxy = factory.getProxy(beans.getBeanClassLoader());
        HikariPoolField.mirror(bean, proxy);
        proxied.add(name);
        return proxy;
    }

    static ProxyFactory proxyFactoryFor(Class<?> type, ConnectionLimit limit) {
        ProxyFactory factory = new ProxyFactory(ClassUtils.getAllInterfacesForClass(type));
        factory.setTargetClass(type);
        factory.setProxyTargetClass(canBeSubclassed(type));
        factory.addAdvice(limit);
        return factory;
    }

    private static boolean canBeSubclassed(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers())
                && !Modifier.isFinal(ClassUtils.getMethod(type, "getConnection", new Class<?>[0])
                        .getModifiers());
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<DataSourceLimit> entries = entries();
        Set<String> named = new HashSet<>();
        for (int index = 0; index < entries.size(); index++) {
            DataSourceLimit entry = entries.get(index);
            String setting = "concurrency-limiter.data-sources[" + index + "]";
            String bean = beanOf(entry);
            String subject = setting + ".bean is " + SettingText.quote(entry.bean());
            if (!named.add(bean)) {
                throw new LimiterSetupException(subject + ", which an earlier entry limits.", "Remove one of them.");
            }
            requireProxy(bean, subject);
            limitOf(bean)
                    .begin(beans.getBean(LimiterCatalog.class)
                            .use(entry, setting, bean)
                            .view());
        }
    }

    private void requireProxy(String bean, String subject) {
        if (!beans.containsLocalBean(bean) && TestSlice.isMarked(beans)) {
            return;
        }
        // A lazy bean is made now. Only then is it known to be a data source, and to have its proxy.
        if (!beans.containsLocalBean(bean) || !(beans.getBean(bean) instanceof DataSource)) {
            List<String> names = List.of(beans.getBeanNamesForType(DataSource.class));
            throw new LimiterSetupException(
                    subject + ", but no DataSource bean has that name.",
                    names.isEmpty()
                            ? "Declare one, or remove the entry."
                            : "Name one of: " + String.join(", ", names) + ".");
        }
        if (!proxied.contains(bean) && !TestSlice.isMarked(beans)) {
            throw new LimiterSetupException(
                    subject + ", which was made too early to be limited.",
                    "Declare it with @Bean, and let no post-processor depend on it.");
        }
    }

    private ConnectionLimit limitOf(String bean) {
        return limitsByBean.computeIfAbsent(bean, unused -> new ConnectionLimit());
    }

    private List<DataSourceLimit> entries() {
        ConcurrencyLimiterProperties properties = beans.getBean(ConcurrencyLimiterProperties.class);
        return properties.enabled() ? properties.dataSources() : List.of();
    }

    /** For an alias, the first of the other names is the bean's own. */
    private String beanOf(DataSourceLimit entry) {
        String name = entry.bean().strip();
        String[] others = beans.getAliases(name);
        return others.length == 0 || beans.containsBeanDefinition(name) ? name : others[0];
    }
}
