package io.github.concurrencylimiter.spring.jdbc;

import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopConfigException;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;

/** Tells Spring AOT what limiting a data source needs. It does so for each, since the settings may come at run time. */
final class DataSourceHints implements BeanRegistrationAotProcessor {

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        Class<?> type = bean.getBeanClass();
        if (!DataSource.class.isAssignableFrom(type)) {
            return null;
        }
        try {
            // Spring AOT keeps the subclass that this generates.
            Class<?> proxy = LimitedDataSources.proxyFactoryFor(type, new ConnectionLimit())
                    .getProxyClass(bean.getBeanFactory().getBeanClassLoader());
            return (generation, code) -> register(type, proxy, generation.getRuntimeHints());
        } catch (AopConfigException cannotBeLimited) {
            // That matters only if the settings name it, and then stops the start.
            return null;
        }
    }

    private static void register(Class<?> type, Class<?> proxy, RuntimeHints hints) {
        if (Proxy.isProxyClass(proxy)) {
            hints.proxies().registerJdkProxy(proxy.getInterfaces());
        } else {
            hints.reflection().registerType(proxy, MemberCategory.INVOKE_DECLARED_CONSTRUCTORS);
        }
        hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
        for (Class<?> standIn : LimitedConnection.TYPES) {
            hints.proxies().registerJdkProxy(standIn);
            hints.reflection().registerType(standIn, MemberCategory.INVOKE_PUBLIC_METHODS);
        }
        Field pool = HikariPoolField.in(type);
        if (pool != null) {
            hints.reflection().registerField(pool);
        }
        TaskPools.decorators().forEach(hints.reflection()::registerField);
    }
}
