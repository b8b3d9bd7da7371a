package io.github.concurrencylimiter.spring.redis;

import java.util.HashSet;
import java.util.Set;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Orders the destruction of beans that use one another in ways that Spring cannot see. */
public final class ShutdownOrder {

    private ShutdownOrder() {}

    /**
     * Has a bean destroyed after every singleton but those that it needs itself. The others keep their order, so the
     * configured executors close just before it. Call it as the context closes, when no more singletons will come.
     */
    public static void closeLast(ConfigurableListableBeanFactory beans, String beanName) {
        Set<String> needed = new HashSet<>();
        addWithDependencies(beans, beanName, needed);
        String[] inOrderOfCreation = beans.getSingletonNames();
        for (int index = inOrderOfCreation.length - 1; index >= 0; index--) {
            if (!needed.contains(inOrderOfCreation[index])) {
                beans.registerDependentBean(beanName, inOrderOfCreation[index]);
            }
        }
    }

    private static void addWithDependencies(ConfigurableListableBeanFactory beans, String beanName, Set<String> names) {
        if (names.add(beanName)) {
            for (String dependency : beans.getDependenciesForBean(beanName)) {
                addWithDependencies(beans, dependency, names);
            }
        }
    }
}
