package io.github.concurrencylimiter.spring.client.setup;

import static io.github.concurrencylimiter.spring.client.setup.ClientLibrary.presentTypes;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Defines the beans through which frameworks show us the clients and builders that are no beans themselves. Their
 * interfaces are known by name only, so each is a proxy. Being defined last, they run after the application's own.
 */
record Customizers(ConfigurableListableBeanFactory beans) implements BeanDefinitionRegistryPostProcessor {

    private static final String GROUP_CONFIGURER =
            "org.springframework.web.service.registry.HttpServiceGroupConfigurer";

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        ClassLoader loader = beans.getBeanClassLoader();
        for (ClientLibrary library : ClientLibrary.present(loader)) {
            Consumer<Object> limit = builder -> {
                ClientTable table = beans.getBean(ClientTable.class);
                if (!table.isEmpty()) {
                    library.adapter().get().customize(builder, table);
                }
            };
            for (Class<?> type : presentTypes(library.customizers(), loader)) {
                define(registry, type, () -> implement(type, limit));
            }
            for (Class<?> type : presentTypes(library.groupConfigurers(), loader)) {
                Method forEachClient = forEachClient(loader);
                Object callback = implement(forEachClient.getParameterTypes()[0], limit);
                define(
                        registry,
                        type,
                        () -> implement(type, groups -> ReflectionUtils.invokeMethod(forEachClient, groups, callback)));
            }
        }
    }

    private static void define(BeanDefinitionRegistry registry, Class<?> type, Supplier<Object> instance) {
        RootBeanDefinition bean = new RootBeanDefinition(type);
        bean.setInstanceSupplier(instance);
        bean.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
        // This processor runs again in an application that was processed ahead of time.
        bean.setAttribute(BeanRegistrationAotProcessor.IGNORE_REGISTRATION_ATTRIBUTE, true);
        registry.registerBeanDefinition("concurrency-limiter:" + type.getName(), bean);
    }

    /** Implements a functional interface whose method returns nothing. The action gets its last argument. */
    static Object implement(Class<?> type, Consumer<Object> action) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, arguments);
            }
            if (method.getDeclaringClass() == Object.class) {
                return method.getName().equals("equals") ? proxy == arguments[0] : method.invoke(action);
            }
            action.accept(arguments[arguments.length - 1]);
            return null;
        });
    }

    private static Method forEachClient(@Nullable ClassLoader loader) {
        return ClassUtils.getMethod(
                ClassUtils.resolveClassName(GROUP_CONFIGURER + "$Groups", loader),
                "forEachClient",
                ClassUtils.resolveClassName(GROUP_CONFIGURER + "$ClientCallback", loader));
    }

    static void registerHints(ClientLibrary library, RuntimeHints hints, @Nullable ClassLoader loader) {
        Consumer<Class<?>> implemented = type -> {
            hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
            hints.proxies().registerJdkProxy(type);
        };
        presentTypes(library.customizers(), loader).forEach(implemented);
        for (Class<?> type : presentTypes(library.groupConfigurers(), loader)) {
            Method forEachClient = forEachClient(loader);
            hints.reflection().registerMethod(forEachClient, ExecutableMode.INVOKE);
            implemented.accept(type);
            implemented.accept(forEachClient.getParameterTypes()[0]);
        }
    }
}
